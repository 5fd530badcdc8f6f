// Searches and reads one session's log, for its agent and for the app alike.
import { openSources } from '../dsh/sources.mjs'
import { Archive } from './archive.mjs'
import { PassageIndex } from './passages.mjs'
import { search } from './search.mjs'
import { runInSlices } from './slices.mjs'

const IDLE_MS = 120_000

export class Reader {
  /** @param {Log} log @param {import('../dsh/sources.mjs').OpenSource[]} sources */
  constructor(log, sources = []) {
    this.archive = new Archive(log, sources)
    this.index = new PassageIndex(this.archive.entries)
    /** One piece of work at a time, so that ten searches take no more of each turn of the loop than one. @type {Promise<unknown>} */
    this.queue = Promise.resolve()
  }

  /** @template T @param {import('./slices.mjs').Work<T>} work @param {AbortSignal} [signal] */
  run(work, signal) {
    const done = this.queue.then(() => runInSlices(work, signal))
    this.queue = done.catch(() => {})
    return done
  }

  /** @param {AbortSignal} [signal] @returns {Promise<Archive>} up to date */
  async read(signal) {
    await this.run(this.archive.update(), signal)
    return this.archive
  }

  /** @param {Parameters<typeof search>[2]} request @param {AbortSignal} [signal] */
  async search(request, signal) {
    return this.run(search(await this.read(signal), this.index, request), signal)
  }
}

/** A session has a reader only while it is being searched. */
export class Readers {
  /** @param {Context} ctx */
  constructor(ctx) {
    this.ctx = ctx
    /** @type {Map<string, {reader: Reader, timer: NodeJS.Timeout}>} */
    this.open = new Map()
  }

  /** @param {string} id @param {Log} log */
  async of(id, log) {
    const sources = await openSources(this.ctx, log)
    const known = this.open.get(id)?.reader
    const isSame =
      known?.archive.log === log && sources.every((each, place) => each.log === known.archive.sources[place]?.log)
    const reader = isSame ? known : new Reader(log, sources)
    this.drop(id)
    this.open.set(id, { reader, timer: setTimeout(() => this.drop(id), IDLE_MS).unref() })
    return reader
  }

  /** @param {string} id */
  drop(id) {
    clearTimeout(this.open.get(id)?.timer)
    this.open.delete(id)
  }

  close() {
    for (const id of this.open.keys()) this.drop(id)
  }
}

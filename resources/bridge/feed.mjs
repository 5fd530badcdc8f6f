// Pushes changed sessions to the readers of /v1/events. With no reader it does no work.
import { Catalogue } from './catalogue.mjs'
import { reportOf } from './report.mjs'

/** How long a change waits for others, and the least time since the last frame. A reply goes before DSH is busy again. */
const PACES = { now: { wait: 0, gap: 0 }, soon: { wait: 25, gap: 100 }, lazy: { wait: 500, gap: 0 } }
/** @typedef {keyof typeof PACES} Pace */
const HEARTBEAT_MS = 10_000
const MAX_UNREAD_BYTES = 2 * 1024 * 1024

export class Feed {
  /** @param {import('./bridge.mjs').Bridge} bridge */
  constructor(bridge) {
    this.bridge = bridge
    /** @type {Set<import('node:http').ServerResponse>} */
    this.readers = new Set()
    /** @type {Set<string>} */
    this.changed = new Set()
    /** @type {LiveRecord[]} */
    this.compactions = []
    /** @type {NodeJS.Timeout | undefined} */
    this.timer = undefined
    /** @type {NodeJS.Timeout | undefined} */
    this.heartbeat = undefined
    this.flushedAt = 0
    this.dueAt = Infinity
    this.serial = 0
    /** Frames are built one at a time, so that a higher serial is always a later state. @type {Promise<unknown>} */
    this.building = Promise.resolve()
  }

  /** @param {string} id @param {Pace} [pace] */
  touch(id, pace) {
    if (this.readers.size === 0) return
    this.changed.add(id)
    this.schedule(pace)
  }

  touchAll() {
    for (const id of this.bridge.trackers.keys()) this.touch(id)
    this.schedule()
  }

  /** @param {LiveRecord} record */
  announce(record) {
    if (this.readers.size > 0) this.compactions.push(record)
  }

  /** @param {Pace} pace */
  schedule(pace = 'soon') {
    const now = performance.now()
    const dueAt = Math.max(now + PACES[pace].wait, this.flushedAt + PACES[pace].gap)
    if (dueAt >= this.dueAt || this.readers.size === 0) return
    this.dueAt = dueAt
    clearTimeout(this.timer)
    this.timer = setTimeout(() => this.bridge.faults.attemptAsync('reports', () => this.flush()), dueAt - now).unref()
  }

  /** @param {string[] | null} ids null: every session */
  frame(ids) {
    const built = this.building.then(async () => {
      const { bridge } = this
      const catalogue = new Catalogue(bridge.ctx)
      const sessions = []
      const removed = []
      for (const id of ids ?? [...bridge.trackers.keys()]) {
        const tracker = bridge.trackers.get(id)
        if (tracker) sessions.push(await reportOf(bridge, tracker, catalogue))
        else removed.push(id)
      }
      this.serial += 1
      return { serial: this.serial, complete: ids === null, process: bridge.host.describe(), sessions, removed }
    })
    this.building = built.catch(() => {})
    return built
  }

  async flush() {
    const ids = [...this.changed]
    const compactions = this.compactions.splice(0)
    this.changed.clear()
    this.dueAt = Infinity
    this.flushedAt = performance.now()
    this.send(`data: ${JSON.stringify({ ...(await this.frame(ids)), compactions })}\n\n`)
    for (const id of ids) this.remeasureLater(id)
  }

  /** A report sent while the meter rested has an old size, and a long tool call may bring no further event. @param {string} id */
  remeasureLater(id) {
    const tracker = this.bridge.trackers.get(id)
    if (!tracker || tracker.usage.isCurrent() || tracker.usage.restLeft() === 0) return
    clearTimeout(tracker.remeasure)
    tracker.remeasure = setTimeout(() => this.touch(id), tracker.usage.restLeft()).unref()
  }

  /** A reader that has stopped reading is dropped; it gets the whole state when it returns. @param {string} text */
  send(text) {
    for (const reader of this.readers) {
      if (reader.writableLength > MAX_UNREAD_BYTES) reader.destroy()
      else reader.write(text)
    }
  }

  /** @param {import('node:http').ServerResponse} reader */
  async subscribe(reader) {
    reader.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' })
    this.readers.add(reader)
    this.heartbeat ??= setInterval(() => this.send('event: alive\ndata: 1\n\n'), HEARTBEAT_MS).unref()
    reader.on('close', () => {
      this.readers.delete(reader)
      if (this.readers.size > 0) return
      clearInterval(this.heartbeat)
      this.heartbeat = undefined
    })
    reader.write(`data: ${JSON.stringify(await this.frame(null))}\n\n`)
  }

  close() {
    clearTimeout(this.timer)
    clearInterval(this.heartbeat)
    this.readers.clear()
  }
}

// The background summaries of one DSH process. They share a few places, and give way to the agents' own requests.
import { setTimeout as sleep } from 'node:timers/promises'
import { modelOf } from '../models.mjs'
import { codedError } from './deadline.mjs'

const AT_ONCE = 2
/** A provider needs a moment to notice that a request has been broken off. */
export const HANG_UP_MS = 250

export class Traffic {
  /** @param {() => string[]} busyProviders those of the sessions that are in a turn */
  constructor(busyProviders) {
    this.busyProviders = busyProviders
    /** @type {Set<import('./draft.mjs').Draft>} */
    this.running = new Set()
    /** The providers at which an agent's request has failed beside a summary. @type {Set<string>} */
    this.exclusive = new Set()
    /** @type {Set<() => void>} */
    this.waiting = new Set()
  }

  /** @param {string} provider @param {() => void} onFree called when a place is free, if there is none now */
  hasPlace(provider, onFree) {
    if (this.running.size >= AT_ONCE) {
      this.waiting.add(onFree)
      return false
    }
    if (!this.exclusive.has(provider)) return true
    return !this.busyProviders().includes(provider) && this.runningAt(provider).length === 0
  }

  /** @param {import('./draft.mjs').Draft} draft */
  add(draft) {
    this.running.add(draft)
    void draft.settled.then(() => {
      this.running.delete(draft)
      for (const onFree of this.waiting) onFree()
      this.waiting.clear()
    })
  }

  /** Whether more than one session is in a turn there. @param {string} provider */
  isShared(provider) {
    return this.busyProviders().filter((each) => each === provider).length > 1
  }

  /** @param {string} provider */
  runningAt(provider) {
    return [...this.running].filter(
      ({ spending: { summariser }, abort }) =>
        summariser && modelOf(summariser).provider === provider && !abort.signal.aborted,
    )
  }

  /** @param {string} provider @returns {Promise<boolean>} whether any summary was running there */
  async giveWay(provider) {
    const drafts = this.runningAt(provider)
    for (const { abort } of drafts) abort.abort(codedError('GAVE_WAY', "the summary gave way to the agent's request"))
    if (drafts.length > 0) await sleep(HANG_UP_MS)
    return drafts.length > 0
  }

  /** Before one of an agent's requests. @param {string} provider */
  async beforeRequest(provider) {
    if (this.exclusive.has(provider)) await this.giveWay(provider)
  }

  /** After one of an agent's requests has failed. @param {string} provider @returns {Promise<boolean>} whether a summary may have caused that */
  afterFailure(provider) {
    if (this.runningAt(provider).length > 0) this.exclusive.add(provider)
    return this.giveWay(provider)
  }
}

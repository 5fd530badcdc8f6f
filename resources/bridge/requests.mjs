// "Compact now": at most one request a session, which waits for the end of a running turn.
import { setTimeout as sleep } from 'node:timers/promises'

/** A session that is still opening reports `idle` but refuses to compact. */
const SETTLE_MS = 3000

/** @typedef {{cause: Cause, wait: boolean, timeout_ms: number}} Options */

export class Request {
  /** @param {import('./tracker.mjs').Tracker} tracker @param {Engine} engine @param {Options} options @param {() => void} onChange */
  constructor(tracker, engine, options, onChange) {
    this.tracker = tracker
    this.cause = options.cause
    this.queued = false
    this.running = false
    this.timedOut = false
    this.abort = new AbortController()
    this.cancelled = new Promise((resolve) => this.abort.signal.addEventListener('abort', resolve))
    /** @type {Promise<Outcome>} */
    this.outcome = this.run(engine, options, onChange).finally(() => {
      tracker.request = null
      onChange()
    })
  }

  cancel() {
    this.abort.abort(new Error(this.timedOut ? 'the summariser did not answer in time' : 'cancelled'))
  }

  /** @param {Engine} engine @param {Options} options @param {() => void} onChange @returns {Promise<Outcome>} */
  async run(engine, { wait, timeout_ms }, onChange) {
    const { tracker } = this
    const { agent, turns, last } = tracker
    for (;;) {
      const occupied = tracker.state() !== 'idle'
      if (occupied && !wait) return { status: 'busy' }
      this.queued = agent.status === 'running'
      onChange()
      const patience = wait ? [] : [sleep(SETTLE_MS, null, { ref: false })]
      await Promise.race([agent.whenIdle(), this.cancelled, ...patience])
      this.queued = false
      if (this.abort.signal.aborted) return { status: 'cancelled' }
      if (!wait && tracker.turns !== turns) return { status: 'busy' }
      // A compaction that ended during the wait, with no reply since, is the one that was asked for.
      if (tracker.last !== last && tracker.last?.ok && tracker.facts.awaitsReply)
        return { status: 'done', record: tracker.last }
      const outcome = await this.compact(engine, timeout_ms)
      const nextTurnBegan = outcome.status === 'busy' && agent.status === 'running'
      if (!(wait && nextTurnBegan)) return outcome
    }
  }

  /** @param {Engine} engine @param {number} timeoutMs @returns {Promise<Outcome>} */
  async compact(engine, timeoutMs) {
    const { tracker } = this
    const earlier = tracker.last
    // Summarising a checkpoint again costs a call, and loses detail.
    if (tracker.facts.awaitsReply && tracker.agent.session.surface.nodes.length <= 3) return { status: 'nothing' }
    const timer = setTimeout(() => {
      this.timedOut = true
      this.cancel()
    }, timeoutMs).unref()
    this.running = true
    try {
      const result = await engine.compactNow(tracker.agent, this.abort.signal)
      return result === null ? { status: 'nothing' } : { status: 'done', record: tracker.last }
    } catch (/** @type {any} */ error) {
      const record = tracker.last === earlier ? null : tracker.last
      if (error?.code === 'busy') return { status: 'busy' }
      if (!this.timedOut && (this.abort.signal.aborted || error?.code === 'cancelled'))
        return { status: 'cancelled', record }
      return { status: 'failed', record, error: record?.error_text ?? String(error?.message ?? error) }
    } finally {
      this.running = false
      clearTimeout(timer)
    }
  }
}

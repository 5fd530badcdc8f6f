// "Compact now": at most one request a session, which waits for the end of a running turn.
import { setTimeout as sleep } from 'node:timers/promises'
import { cancel } from './deadline.mjs'
import { CompactionJob } from './job.mjs'

/** A session that is still opening reports `idle` but refuses to compact. */
const SETTLE_MS = 3000

/** @typedef {{cause: Cause, wait: boolean, timeout_ms?: number, focus: string, tail: boolean, model: boolean}} Options */

/**
 * A second request joins the first, if it asks for the same.
 * @param {import('./compactor.mjs').Compactor} compactor
 * @param {Options} options
 * @returns {Promise<Outcome>}
 */
export async function requestCompaction(compactor, options) {
  const { request } = compactor
  if (!request) return new Request(compactor, options).outcome
  const same = /** @type {const} */ (['focus', 'tail', 'model']).every((key) => request.options[key] === options[key])
  return options.wait && same ? request.outcome : { status: 'busy' }
}

export class Request {
  /** @param {import('./compactor.mjs').Compactor} compactor @param {Options} options */
  constructor(compactor, options) {
    this.compactor = compactor
    this.tracker = compactor.tracker
    this.options = options
    this.queued = false
    this.turnsAtStart = this.tracker.facts.turns
    this.lastAtStart = compactor.last
    this.abort = new AbortController()
    /** Set when it runs at the end of a turn, with another one queued. @type {Promise<Outcome> | null} */
    this.early = null
    /** Ends the wait for an idle session. @type {(value?: unknown) => void} */
    this.wake = () => {}
    this.woken = new Promise((resolve) => {
      this.wake = resolve
    })
    compactor.request = this
    /** @type {Promise<Outcome>} */
    this.outcome = this.run().finally(() => {
      compactor.request = null
      this.setQueued(false)
    })
  }

  cancel() {
    cancel(this.abort)
    this.wake()
  }

  /** @param {boolean} queued */
  setQueued(queued) {
    this.queued = queued
    this.tracker.bridge.feed.touch(this.tracker.agent.id)
  }

  /** @returns {Promise<Outcome>} */
  async run() {
    const { tracker } = this
    const { wait } = this.options
    for (;;) {
      if (tracker.state() !== 'idle' && !wait) return { status: 'busy' }
      this.setQueued(tracker.agent.status === 'running')
      const patience = wait ? [] : [sleep(SETTLE_MS, null, { ref: false })]
      await Promise.race([tracker.agent.whenIdle(), this.woken, ...patience])
      if (this.early) return this.early
      this.setQueued(false)
      if (!wait && tracker.facts.turns !== this.turnsAtStart) return { status: 'busy' }
      const outcome = await this.compact({ when: 'idle', signal: this.abort.signal })
      if (!wait || outcome.status !== 'busy' || tracker.state() === 'idle') return outcome
      await sleep(0) // a turn or another compaction got in first
    }
  }

  /** A session with queued turns is not idle between them. @param {AbortSignal} turnSignal */
  async runBeforeNextTurn(turnSignal) {
    if (!this.queued) return
    if (!(await this.tracker.plan()).control || !this.queued) return
    this.setQueued(false)
    this.early = this.compact({ when: 'step', signal: AbortSignal.any([turnSignal, this.abort.signal]) })
    this.wake()
    await this.early
  }

  /** @param {Occasion & {signal: AbortSignal}} occasion @returns {Promise<Outcome>} */
  async compact(occasion) {
    const { compactor, tracker, options } = this
    const { bridge, agent } = tracker
    const plan = await bridge.faults.attemptAsync('trigger', () => tracker.plan(), agent.id)
    if (occasion.signal.aborted) return { status: 'cancelled' }
    if (compactor.job || (occasion.when === 'idle' && tracker.state() !== 'idle')) return { status: 'busy' }
    const isPlain = options.model && !options.focus
    // A compaction that ended during the wait, with no reply since, is the one that was asked for.
    if (isPlain && options.tail && compactor.last !== this.lastAtStart && tracker.facts.isFreshlySummarised())
      return { status: 'done', record: compactor.last }
    const service = bridge.engines.serviceFor(agent)
    if (!service) return { status: 'failed', error: 'this session has no compaction engine' }
    if (!plan?.control && !isPlain)
      return { status: 'failed', error: "this session's engine takes no focus, and cannot work without a model" }

    const job = new CompactionJob(compactor, options)
    const timeoutMs = options.timeout_ms ?? bridge.policyFile.current().guard.compaction_timeout_ms
    try {
      await (plan?.control
        ? compactor.runOnRequest(job, { ...plan, control: plan.control }, occasion, options)
        : compactor.drive(job, () =>
            job.within(occasion.signal, timeoutMs, (signal) => service.compactNow(agent, signal)),
          ))
      return job.record ? { status: 'done', record: job.record } : { status: 'nothing', reason: job.reason }
    } catch (/** @type {any} */ error) {
      const { record } = job
      if (error?.code === 'busy') return { status: 'busy' }
      if (occasion.signal.aborted || error?.code === 'cancelled' || record?.error === 'CANCELLED')
        return { status: 'cancelled', record }
      return { status: 'failed', record, error: record?.error_text ?? String(error?.message ?? error) }
    }
  }
}

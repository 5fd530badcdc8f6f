// "Compact now": at most one request a session, which waits for the end of a running turn.
import { setTimeout as sleep } from 'node:timers/promises'
import { isBusy, isCancelled } from '../dsh/failures.mjs'
import { cancel, withDeadline } from './deadline.mjs'
import { Job } from './job.mjs'

/** A session that is still opening reports `idle` but refuses to compact. */
const SETTLE_MS = 3000

/**
 * @typedef {{cause: Cause, wait: boolean, timeout_ms?: number, focus: string, tail: boolean, model: boolean, correction?: import('./draft.mjs').Draft}} Options
 *   `correction` takes the place of the committed summary, and nothing else changes
 * @typedef {object} Request
 * @property {Options} options
 * @property {LiveRecord | null} lastAtStart
 * @property {AbortController} abort
 * @property {PromiseWithResolvers<unknown>} wake ends the wait for an idle session
 * @property {Promise<Outcome>} [early] set when it runs at the end of a turn, with another one queued
 * @property {Promise<Outcome>} [outcome]
 */

/** @param {import('./job.mjs').Result} result @param {AbortSignal} [signal] @returns {Outcome} */
function outcomeOf({ record, reason, error }, signal) {
  if (!error) return record ? { status: 'done', record } : { status: 'nothing', reason }
  if (isBusy(error)) return { status: 'busy' }
  if (signal?.aborted || isCancelled(error) || record?.error === 'CANCELLED') return { status: 'cancelled', record }
  return { status: 'failed', record, error: record?.error_text ?? String(error.message ?? error) }
}

export class Requests {
  /**
   * @param {Pick<import('../bridge.mjs').Bridge, 'faults' | 'engines' | 'policyFile'>} world
   * @param {import('./compactor.mjs').Compactor} compactor
   */
  constructor(world, compactor) {
    this.world = world
    this.compactor = compactor
    this.session = compactor.session
    /** @type {Request | null} */
    this.request = null
    this.queued = false
  }

  /** A second request joins the first if it asks for the same. One without a model takes over. @param {Options} options @returns {Promise<Outcome>} */
  async submit(options) {
    const { request, compactor } = this
    if (!options.model && compactor.running && compactor.job?.goOnWithoutSummary()) {
      const taken = outcomeOf(await compactor.running)
      if (taken.record?.ok) return taken
    }
    if (request && request === this.request) {
      const keys = /** @type {const} */ (['focus', 'tail', 'model', 'correction'])
      if (options.wait && request.outcome && keys.every((key) => request.options[key] === options[key]))
        return request.outcome
      if (options.model) return { status: 'busy' }
      this.withdraw()
      await request.outcome
      return this.submit(options)
    }
    return this.start({
      options,
      lastAtStart: compactor.last,
      abort: new AbortController(),
      wake: Promise.withResolvers(),
    })
  }

  /** @param {Request} request */
  start(request) {
    this.request = request
    request.outcome = this.run(request).finally(() => {
      this.request = null
      this.setQueued(false)
    })
    return request.outcome
  }

  /** @returns {boolean} whether there was a request */
  withdraw() {
    const { request } = this
    if (request) cancel(request.abort)
    request?.wake.resolve(null)
    return request !== null
  }

  /** Ends the request, the running job, and a draft that the user is waiting for. @returns {boolean} whether there was any */
  cancelAll() {
    const { job, drafts } = this.compactor
    const awaited = drafts.writing?.origin === 'asked' && !drafts.writing.isClaimed ? drafts.writing : null
    const hadRequest = this.withdraw()
    job?.cancel()
    drafts.drop(awaited, null)
    return hadRequest || job !== null || awaited !== null
  }

  /** @param {boolean} queued */
  setQueued(queued) {
    this.queued = queued
    this.compactor.touch()
  }

  isIdle() {
    return !this.compactor.isBusy() && this.session.agent.status === 'idle'
  }

  /** @param {Request} request @returns {Promise<Outcome>} */
  async run(request) {
    const { agent, facts } = this.session
    const { wait } = request.options
    const { turns } = facts
    for (;;) {
      if (!this.isIdle() && !wait) return { status: 'busy' }
      this.setQueued(agent.status === 'running')
      const patience = wait ? [] : [sleep(SETTLE_MS, null, { ref: false })]
      await Promise.race([agent.whenIdle(), request.wake.promise, ...patience])
      if (request.early) return request.early
      this.setQueued(false)
      if (!wait && facts.turns !== turns) return { status: 'busy' }
      const outcome = await this.compact(request, { when: 'idle', signal: request.abort.signal })
      if (!wait || outcome.status !== 'busy' || this.isIdle()) return outcome
      await sleep(0) // a turn or another compaction got in first
    }
  }

  /** A session with queued turns is not idle between them. @param {AbortSignal} turnSignal */
  async runBeforeNextTurn(turnSignal) {
    const { request } = this
    if (!request || !this.queued || !(await this.session.plan()).control?.isDriven || !this.queued) return
    this.setQueued(false)
    request.early = this.compact(request, { when: 'step', signal: AbortSignal.any([turnSignal, request.abort.signal]) })
    request.wake.resolve(null)
    await request.early
  }

  /** @param {Request} request @param {Occasion & {signal: AbortSignal}} occasion @returns {Promise<Outcome>} */
  async compact({ options, lastAtStart }, occasion) {
    const { compactor, session, world } = this
    const { agent } = session
    const { cause, focus, model, tail, correction } = options
    const plan = await world.faults.attemptAsync('trigger', () => session.plan(), agent.id)
    if (occasion.signal.aborted) return { status: 'cancelled' }
    if (occasion.when === 'idle' ? !this.isIdle() : compactor.isBusy()) return { status: 'busy' }
    const isPlain = model && !focus && !correction
    // A compaction that ended during the wait, with no reply since, is the one that was asked for.
    if (isPlain && tail && compactor.last !== lastAtStart && session.facts.isFreshlySummarised())
      return { status: 'done', record: compactor.last }
    const timeoutMs = options.timeout_ms ?? world.policyFile.current().guard.compaction_timeout_ms
    if (plan?.control?.isDriven) {
      /** @type {import('./decision.mjs').Goal} */
      const goal = correction ? { kind: 'correction' } : { kind: 'request', tail }
      const order = { cause, goal, focus, model, correction, timeoutMs }
      return outcomeOf(await compactor.compact({ ...plan, control: plan.control }, occasion, order), occasion.signal)
    }
    const service = world.engines.serviceFor(agent)
    if (!service) return { status: 'failed', error: 'this session has no compaction engine' }
    if (!isPlain)
      return { status: 'failed', error: "this session's engine takes no focus, and cannot work without a model" }
    const job = new Job(session, cause, occasion.signal)
    /** @param {AbortSignal} signal */
    const compactNow = async (signal) => {
      try {
        return await service.compactNow(agent, signal)
      } finally {
        job.failure = signal.reason
      }
    }
    return outcomeOf(await compactor.drive(job, () => withDeadline(job.signal, timeoutMs, compactNow)), occasion.signal)
  }
}

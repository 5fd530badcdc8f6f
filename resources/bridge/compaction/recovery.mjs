// What follows a failed request that DSH has given up on. Where the failure does not tell whether the size was the
// cause, the bridge tries: the session shrinks only if the provider takes the smaller request, and refuses the
// original once more.
import { setTimeout as sleep } from 'node:timers/promises'
import { failureOf, isAboutTokens, isForSize, isOverflow, isRateLimit, kindOf, retryDelayOf } from '../dsh/failures.mjs'
import { hadBegunAnswer } from '../dsh/trial.mjs'
import { untilAborted, withDeadline } from './deadline.mjs'
import { LASTING, Trials } from './trials.mjs'

const TRIALS_MS = 120_000

/**
 * @typedef {import('./decision.mjs').Goal} Goal
 * @typedef {{count: number, triedAt: number, goal: Goal | null}} Series one step's failures of one kind. `triedAt` is
 *   their count at the latest trials, and `goal` is what those found
 */

export class Recovery {
  /** @param {Pick<import('../bridge.mjs').Bridge, 'ctx' | 'catalogue' | 'traffic'>} world @param {import('./compactor.mjs').Compactor} compactor */
  constructor(world, compactor) {
    this.world = world
    this.compactor = compactor
    /** What is known of the latest step that failed. */
    this.step = { key: '', hasShrunk: false, failures: /** @type {Map<string, Series>} */ (new Map()) }
  }

  /** @param {FailedRequest} failed @returns {Promise<boolean>} whether to send the request again */
  async recover({ agent, failure: logged, turn, step: number, retryPolicy, signal }) {
    const { compactor } = this
    const key = `${turn}/${number}`
    if (this.step.key !== key) this.step = { key, hasShrunk: false, failures: new Map() }
    const { step } = this
    const failure = failureOf(logged)
    const series = step.failures.get(kindOf(failure)) ?? { count: 0, triedAt: 0, goal: null }
    step.failures.set(kindOf(failure), series)
    series.count += 1
    const verdict = isForSize(failure)
    if (verdict === 'no' && isOverflow(failure) && isRateLimit(failure) && retryPolicy) {
      // DSH has taken a throttle for an overflow, and so has not waited for it to pass.
      const delay = retryDelayOf(retryPolicy, { ...failure, code: 'RATE_LIMIT' }, series.count - 1)
      return delay !== null && sleep(delay, true, { signal }).catch(() => false)
    }
    const mayPass = retryPolicy?.mode === 'always' && series.count < LASTING
    if (verdict === 'no' || (verdict === 'maybe' && !isOverflow(failure) && (mayPass || hadBegunAnswer(agent.session))))
      return false
    // Where DSH retries for ever, trials that found nothing are repeated less and less often. An outage may hide a limit.
    if (!series.goal && series.count < series.triedAt * 2) return false
    const { control, ...rest } = await compactor.session.plan()
    if (!control?.isDriven || !control.stock.auto || control.stock.maxOverflowRetries === 0) return false
    const plan = { ...rest, control }
    const reading = compactor.isBusy() ? undefined : compactor.read(plan, true)
    if (!reading) return false
    /** @param {Goal} goal */
    const shrink = async (goal) => {
      step.hasShrunk = true
      for (const each of step.failures.values()) Object.assign(each, { triedAt: 0, goal: null })
      const { record } = await compactor.compact(plan, { when: 'overflow', signal }, { cause: 'overflow', goal })
      return Boolean(record?.ok)
    }
    if (isAboutTokens(failure)) this.world.catalogue.noteRefusal(plan.model, reading.tokens)
    // Where one compaction has not helped, no other may: a gateway's limit can be on something else in the request.
    if (verdict === 'yes' && !step.hasShrunk) return shrink({ kind: 'refused' })
    const { goal: known } = series
    // Another session may have taken the provider's only place since the trial, and then no request passes now.
    if (known && !this.world.traffic.isShared(plan.model.provider)) return shrink(known)
    const goal = await this.tryOut(reading, failure, signal)
    Object.assign(series, { triedAt: series.count, goal })
    return goal !== null && (known || verdict === 'yes' ? shrink(goal) : true)
  }

  /** @param {import('./reading.mjs').Reading} reading @param {import('../dsh/failures.mjs').Failure} failure @param {AbortSignal} signal @returns {Promise<Goal | null>} */
  async tryOut(reading, failure, signal) {
    try {
      return await withDeadline(signal, TRIALS_MS, (limit) =>
        untilAborted(new Trials(this.world.ctx, this.compactor, failure, limit).findGoal(reading), limit),
      )
    } catch (/** @type {any} */ error) {
      if (signal.aborted) return null
      if (error?.code !== 'TIMEOUT') throw error
      // A local model can take longer than this to read a request, and stock DSH would compact without asking.
      return isOverflow(failure) ? { kind: 'refused' } : null
    }
  }
}

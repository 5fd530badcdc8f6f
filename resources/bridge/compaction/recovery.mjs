// What follows a failed request that DSH has given up on. Where the failure does not tell whether the size was the
// cause, the bridge tries: the session shrinks only if the provider takes the smaller request, and refuses the
// original once more.
import { setTimeout as sleep } from 'node:timers/promises'
import { failureOf, isAboutTokens, isForSize, isOverflow, isRateLimit, retryDelayOf } from '../dsh/failures.mjs'
import { hadBegunAnswer } from '../dsh/trial.mjs'
import { untilAborted, withDeadline } from './deadline.mjs'
import { Trials } from './trials.mjs'

const TRIALS_MS = 120_000
/** Where DSH would retry for ever, a failure is taken to last once it has come this often in one step. */
const LASTING = 8

/** @typedef {import('./decision.mjs').Goal} Goal */

export class Recovery {
  /** @param {Pick<import('../bridge.mjs').Bridge, 'ctx' | 'catalogue'>} world @param {import('./compactor.mjs').Compactor} compactor */
  constructor(world, compactor) {
    this.world = world
    this.compactor = compactor
    /** What is known of the latest step that failed. `goals` has the result of the trials for each kind of failure. */
    this.step = { key: '', failures: 0, hasShrunk: false, goals: /** @type {Map<string, Goal | null>} */ (new Map()) }
  }

  /** @param {FailedRequest} failed @returns {Promise<boolean>} whether to send the request again */
  async recover({ agent, failure: logged, turn, step: number, retryPolicy, signal }) {
    const { compactor } = this
    const key = `${turn}/${number}`
    if (this.step.key !== key) this.step = { key, failures: 0, hasShrunk: false, goals: new Map() }
    const { step } = this
    step.failures += 1
    const failure = failureOf(logged)
    const verdict = isForSize(failure)
    const stockCompacts = isOverflow(failure)
    if (verdict === 'no' && stockCompacts && isRateLimit(failure) && retryPolicy) {
      // DSH has taken a throttle for an overflow, and so has not waited for it to pass.
      const delay = retryDelayOf(retryPolicy, { ...failure, code: 'RATE_LIMIT' }, step.failures - 1)
      return delay !== null && sleep(delay, true, { signal }).catch(() => false)
    }
    const mayPass = retryPolicy?.mode === 'always' && step.failures < LASTING
    if (verdict === 'no' || (verdict === 'maybe' && !stockCompacts && (mayPass || hadBegunAnswer(agent.session))))
      return false
    const { control, ...rest } = await compactor.session.plan()
    if (!control?.isDriven || !control.stock.auto || control.stock.maxOverflowRetries === 0) return false
    const plan = { ...rest, control }
    const reading = compactor.isBusy() ? undefined : compactor.read(plan, true)
    if (!reading) return false
    /** @param {Goal} goal */
    const shrink = async (goal) => {
      step.hasShrunk = true
      step.goals.clear()
      const { record } = await compactor.compact(plan, { when: 'overflow', signal }, { cause: 'overflow', goal })
      return Boolean(record?.ok)
    }
    if (isAboutTokens(failure)) this.world.catalogue.noteRefusal(plan.model, reading.tokens)
    // Where one compaction has not helped, no other may: a gateway's limit can be on something else in the request.
    if (verdict === 'yes' && !step.hasShrunk) return shrink({ kind: 'refused' })
    const kind = `${failure.code} ${failure.status}`
    const known = step.goals.get(kind)
    if (known !== undefined) return known !== null && shrink(known)
    const goal = await this.tryOut(reading, failure, signal)
    if (goal && verdict === 'yes') return shrink(goal)
    step.goals.set(kind, goal)
    return goal !== null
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

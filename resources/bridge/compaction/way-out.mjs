// What a stuck session does: summarise, then trim, then leave it to DSH, each only as far as is needed.
import { stockTriggerOf } from '../dsh/engine-config.mjs'
import { classify } from '../dsh/failures.mjs'
import { decideTrim, hasOversizedMessage, isHopeless, trimMayDo } from './decision.mjs'
import { asDshWould } from './summarisers.mjs'

/**
 * @typedef {import('./job.mjs').Result} Result
 * @typedef {import('./situation.mjs').Refusal} Refusal
 * @typedef {Pick<import('./compactor.mjs').Compactor, 'look' | 'compact'>} Means
 */

export class WayOut {
  /**
   * @param {import('./situation.mjs').Watched} session
   * @param {import('./breaker.mjs').Breaker} breaker
   * @param {import('../dsh/catalogue.mjs').Catalogue} catalogue
   * @param {Means} means
   */
  constructor(session, breaker, catalogue, means) {
    this.session = session
    this.breaker = breaker
    this.catalogue = catalogue
    this.means = means
    /** Both DSH's engine and the bridge hear of a refusal. This is the log's length after the last one was answered. */
    this.answeredAt = -1
    /** The turn in which the user last cancelled a summary. No other is written in it. */
    this.cancelledTurn = -1
  }

  /** A request that is known to be over the budget is not sent as it is. @param {ControlledPlan} plan @param {Occasion} occasion @returns {Promise<Result | undefined>} undefined if it fits */
  async beforeRequest(plan, occasion) {
    const situation = plan.policy.safeguards ? this.means.look(plan) : undefined
    if (!situation || situation.surface.tokens <= situation.budget) return
    return this.shrink(situation, occasion, { limit: situation.budget, window: plan.capacity.window })
  }

  /**
   * After a failed request that nobody else will try again. A provider may refuse a size in any words, so an
   * unexplained refusal of the largest request so far is taken for one, where stock DSH might have sent less.
   * @param {ControlledPlan} plan
   * @param {unknown} failure
   * @param {AbortSignal} signal
   * @returns {Promise<boolean>} whether the session has shrunk
   */
  async afterFailure(plan, failure, signal) {
    const { stock } = plan.control
    const { kind } = classify(failure)
    const trigger = Math.min(plan.limits?.trigger ?? Infinity, stockTriggerOf(stock, plan.capacity))
    const { usage, facts } = this.session
    const tokens = usage.measure() ?? 0
    const stockSendsLess = tokens >= trigger || facts.hasCompacted
    const isSuspect = kind === 'refused' && !plan.blockedBy && tokens > facts.largestAccepted && stockSendsLess
    if (!plan.policy.safeguards || !stock.auto || stock.maxOverflowRetries === 0) return false
    if (kind !== 'too_large' && !isSuspect) return false
    const stockCompacts = (facts.replyTokens ?? 0) >= trigger
    const result = await this.afterRefusal(plan, { when: 'overflow', signal }, { isCertain: !isSuspect, stockCompacts })
    return Boolean(result?.record?.ok)
  }

  /**
   * @param {ControlledPlan} plan
   * @param {Occasion} occasion
   * @param {{isCertain: boolean, stockCompacts: boolean}} known `stockCompacts`: stock DSH would, or may have already
   * @returns {Promise<Result | undefined>}
   */
  async afterRefusal(plan, occasion, { isCertain, stockCompacts }) {
    const { agent, usage, facts } = this.session
    if (agent.session.seq === this.answeredAt) return
    const tokens = usage.measure()
    if (tokens !== null && isCertain) this.catalogue.noteRefusal(plan.model, tokens)
    const refusal = { tokens: tokens ?? Infinity, accepted: facts.replyTokens ?? 0, isCertain }
    const situation = plan.policy.safeguards ? this.means.look(plan, { refusal }) : undefined
    // The provider may take more than the declared window, and stock DSH would then complete the turn.
    const window = stockCompacts ? null : plan.capacity.window
    const result = await (situation
      ? this.shrink(situation, occasion, { limit: Math.min(situation.budget, refusal.tokens), window, refusal })
      : this.means.compact(plan, occasion, { cause: 'overflow', refusal }, 'refusal'))
    this.answeredAt = agent.session.seq
    return result
  }

  /**
   * @param {import('./situation.mjs').Situation} situation
   * @param {Occasion} occasion
   * @param {{limit: number, window: number | null, refusal?: Refusal}} known `limit` is a size that is too large.
   *   Nothing is compacted for a last step that is larger than `window`
   * @returns {Promise<Result>} that of the last step that shrank the session, or else of the last one tried
   */
  async shrink(situation, occasion, known) {
    const { limit, refusal } = known
    const { breaker } = this
    const { facts } = this.session
    const { plan } = situation
    const { compact } = this.means
    const order = { cause: /** @type {Cause} */ (refusal ? 'overflow' : 'threshold'), refusal }
    const window = known.window ?? Infinity
    if (isHopeless(situation, window - facts.incomingTokens)) return { record: null }
    // Where a trim may do, nobody waits past the deadline, or pays again for a summariser that has just failed.
    const isPatient = !trimMayDo(situation, limit)
    // While the provider still answers, a pause allows one more try, and not one at each step.
    const isNeeded = isPatient && (refusal || situation.isCutOff || !breaker.wasTriedStuck)
    const maySummarise = this.cancelledTurn !== facts.turns && (isNeeded || !breaker.isOpen())
    const summary = maySummarise
      ? await compact(plan, occasion, { ...order, isPatient }, refusal ? 'refusal' : 'trigger')
      : { record: null }
    if (isPatient && summary.record?.ok === false) breaker.wasTriedStuck = true
    if (summary.record?.error === 'CANCELLED') {
      this.cancelledTurn = facts.turns
      return summary
    }
    const trim = await compact(plan, occasion, order, decideTrim)
    // DSH's own handling has no check and no deadline, so it waits until the request is sure to fail.
    const fails = refusal ? !trim.record?.ok : this.means.look(plan)?.isCutOff
    // Stock DSH cannot summarise an oversized message, so history is not given up to an unchecked summary for one.
    const dshMayDo = !hasOversizedMessage(situation, window)
    if (!fails || !dshMayDo || summary.record?.ok !== false) return trim.record?.ok ? trim : summary
    const last = { ...order, timeoutMs: Infinity, isUnchecked: true }
    return compact(asDshWould(plan), { ...occasion, when: 'overflow' }, last, () => ({ action: 'as_dsh' }))
  }
}

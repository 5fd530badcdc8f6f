// One session at one moment: the facts that a decision needs, and the means to carry it out.
import { digestOf, recordsOf } from '../checkpoint/checkpoint.mjs'
import { budgetOf, lastRequestOf } from '../dsh/budget.mjs'
import { SessionEngine } from '../dsh/session-engine.mjs'
import { FRAME_TOKENS, inputFor, meterTokensOf, readSurface, startingFrom } from '../dsh/surface.mjs'
import { Trimmer } from '../dsh/trim.mjs'
import { keyOf } from '../models.mjs'
import { estimateText, sum } from '../tokens.mjs'
import { sizeToFit, USUAL_SUMMARY_TOKENS } from './decision.mjs'
import { tokensOf } from './span.mjs'
import { writeSummary } from './summary-writer.mjs'

/** Enough for the request that is being worked on. */
const LEAST_RECORD_TOKENS = 1000

/**
 * @typedef {{tokens: number, accepted: number, isCertain: boolean}} Refusal
 * @typedef {import('./draft.mjs').Draft} Draft
 * @typedef {Pick<import('../bridge.mjs').Bridge, 'ctx' | 'catalogue' | 'recall'>} World
 * @typedef {Pick<import('../sessions/tracker.mjs').Tracker, 'agent' | 'usage' | 'facts'>} Watched
 */

export class Situation {
  /**
   * @param {World} world
   * @param {Watched} session
   * @param {ControlledPlan} plan
   * @param {{drafts: Draft[], refusal?: Refusal, isDigest?: boolean}} known
   * @throws if DSH's meter fails
   */
  constructor({ ctx, catalogue, recall }, { agent, usage, facts }, plan, { drafts, refusal, isDigest }) {
    const tokens = usage.measure()
    if (tokens === null) throw new RangeError('the meter failed')
    this.ctx = ctx
    this.agent = agent
    this.plan = plan
    this.surface = readSurface(agent.session, tokens, usage.nodeSizes)
    this.limits = plan.limits ?? { trigger: Infinity, tail: plan.policy.retain_tokens ?? Infinity }
    this.safeguards = plan.policy.safeguards
    this.isFresh = facts.isFreshlySummarised()
    const { budget, cutOffAt } = budgetOf(plan, this.surface, facts.incomingTokens)
    this.budget = Math.max(0, budget)
    /** The next reply would be cut off, with no refusal to tell of it. */
    this.isCutOff = tokens > cutOffAt
    // Another session may have been refused at a size that this one has had accepted, as by a limit in bytes.
    const refusedAt = catalogue.refusedAt.get(keyOf(plan.model)) ?? Infinity
    const limit = refusal || refusedAt > facts.largestAccepted ? refusedAt : Infinity
    /** The most that a request can hold, which is less where the provider has refused less. */
    this.capacity = Math.min(this.budget + facts.incomingTokens, limit)
    // A digest is the user's last way out, so it takes a refusal in unknown words for one of size.
    const earlier = facts.refused?.isCertain || (isDigest && tokens > facts.largestAccepted) ? facts.refused : null
    const refused = refusal ?? (earlier ? { ...earlier, tokens, accepted: facts.replyTokens ?? 0 } : undefined)
    this.mustFit = refused || tokens > this.budget ? sizeToFit(this.budget, refused) : null
    this.isDoubted = refused?.isCertain === false && tokens <= this.budget
    this.drafts = drafts.filter((draft) => draft.isPrefixOf(this.surface))
    // Where the meter only guesses, the bridge's own estimate is the safer one.
    this.scale = usage.isGuess ? 1 : this.surface.scale
    this.canRecall = recall.isAvailable(agent, plan)
    this.engine = new SessionEngine(agent, plan.control)
    this.trimmer = new Trimmer(agent, plan.control.engine, this.canRecall)
    /** Building the records reads the log, so each cut is built once. @type {Map<number, string[]>} */
    this.records = new Map()
  }

  /** No summary can take a skill that the model has not seen, so a stuck session may trim it. @param {SurfaceNode} node */
  trimmable = (node) => node.tokens * this.trimmer.trimmableShare(node.message, this.mustFit !== null && !node.seen)

  /** A cut among nodes that are still to come gets the records of all that are there now. @param {number} cut */
  recordTokens = (cut) => estimateText(this.recordsAt(Math.min(cut, this.surface.nodes.length)).join(''))

  /** @param {number} cut */
  recordsAt(cut) {
    if (!this.records.has(cut)) this.records.set(cut, recordsOf(this.spanAt(cut)))
    return this.records.get(cut) ?? []
  }

  /** @param {number} cut @returns {Span} */
  spanAt(cut, most = Infinity) {
    const { ctx, agent, plan, surface, capacity, canRecall } = this
    const kept = sum(surface.nodes.slice(cut).map((node) => node.tokens - this.trimmable(node)))
    const free = capacity - surface.fixedTokens - kept - USUAL_SUMMARY_TOKENS
    // A stuck session has to shrink, however long its notes are.
    const half = this.mustFit === null ? Infinity : tokensOf(surface.nodes.slice(0, cut)) / 2
    const room = Math.min(Math.max(free, LEAST_RECORD_TOKENS), capacity / 4, half, most)
    return { ctx, agent, plan, surface, cut, room: Math.max(0, room), canRecall }
  }

  /** DSH refuses a checkpoint that its meter finds no smaller than the span. @param {number} cut @returns {number} in the meter's tokens */
  largestCheckpoint(cut) {
    const span = sum(this.surface.nodes.slice(0, cut).map((node) => node.meterTokens))
    return Math.min(span - FRAME_TOKENS, this.capacity / 2)
  }

  /** What follows a summary, shortened if the two would be too large together. @param {number} cut @param {string} summary */
  recordsAfter(cut, summary) {
    const room = this.largestCheckpoint(cut) - meterTokensOf([summary])
    return meterTokensOf(this.recordsAt(cut)) <= room ? this.recordsAt(cut) : recordsOf(this.spanAt(cut, room))
  }

  /** A checkpoint made with no model. What the user wrote comes first. @param {number} cut */
  digestAt(cut) {
    const own = this.usersDraft(cut)?.summary?.text
    const room = this.largestCheckpoint(cut) - (own ? meterTokensOf([own]) : 0)
    return [...(own ? [own] : []), ...digestOf(this.spanAt(cut, room))]
  }

  /** @param {number} cut */
  usersDraft(cut) {
    return this.drafts.find((draft) => draft.isUsers && draft.summary && draft.cut <= cut)
  }

  /**
   * Has the span summarised, starting from the user's own summary of its first part if there is one.
   * @param {number} cut
   * @param {import('./summary-writer.mjs').Terms} terms
   * @param {SummaryInput} input DSH's own, inside a transaction
   */
  summarise(cut, terms, input = inputFor(this.surface, cut)) {
    const { agent, plan, surface, scale } = this
    const users = terms.startsAfresh ? undefined : this.usersDraft(cut)
    const assignment = {
      ...terms,
      control: plan.control,
      agent,
      policy: plan.policy,
      effort: plan.model.reasoningEffort,
      cached: lastRequestOf(agent.session),
      scale,
      largest: this.largestCheckpoint(cut),
      isStuck: this.mustFit !== null,
    }
    return writeSummary(
      assignment,
      users?.summary ? startingFrom(users.summary.text, input, surface, users.cut) : input,
    )
  }
}

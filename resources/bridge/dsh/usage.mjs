// One session's size. DSH's meter is linear in the context, so between its steps a running session is measured only
// now and then.
import { projectionsOf } from './agents.mjs'
import { tokensToReturn } from './surface.mjs'

/** While a turn runs, measuring for reports takes at most one part in this many of DSH's time. */
const DUTY = 200

export class Usage {
  /** @param {import('../bridge.mjs').Bridge} bridge @param {Session} session @param {import('./log-facts.mjs').LogFacts} facts */
  constructor({ ctx, faults }, session, facts) {
    this.ctx = ctx
    this.faults = faults
    this.session = session
    this.facts = facts
    /** @type {number | null} */
    this.tokens = null
    /** @type {number | null} */
    this.nodes = null
    this.measuredSeq = -1
    /** The meter's size for each node. @type {readonly {tokens: number}[]} */
    this.nodeSizes = []
    /** @type {unknown} */
    this.header = undefined
    this.measuredAt = 0
    this.costMs = 0
    /** The meter has no count from the provider to go by, and takes four characters for a token. */
    this.isGuess = false
  }

  isCurrent() {
    return this.measuredSeq === this.session.seq
  }

  restLeft() {
    return Math.max(0, this.measuredAt + this.costMs * DUTY - performance.now())
  }

  /** The size to report. @param {boolean} running @returns {number | null} */
  latest(running) {
    // Under a new request header, as after a change of effort, the meter drops the provider's count.
    const mayRest = running && this.header === this.session.requestHeader()
    if (!mayRest || this.restLeft() === 0) return this.measure()
    // A reply brings the provider's own count, which needs no measuring.
    const { repliedSeq, replyTokens } = this.facts
    return (repliedSeq >= this.measuredSeq && !this.isGuess ? replyTokens : null) ?? this.tokens
  }

  /** @returns {number | null} null if the meter failed */
  measure() {
    if (!this.isCurrent()) this.tokens = this.faults.attempt('usage', () => this.readMeter(), this.session.id) ?? null
    return this.tokens
  }

  /** @returns {number} */
  readMeter() {
    const started = performance.now()
    const measurement = this.ctx.get('tokenMeter').measure(this.session)
    // The first measurement replays the log, which says nothing of the next one's cost.
    if (this.measuredSeq >= 0) this.costMs = performance.now() - started
    this.measuredAt = started
    const tokens = this.facts.awaitsReply ? this.estimate(measurement) : measurement.totalTokens
    this.nodeSizes = measurement.nodes
    this.nodes = measurement.nodes.length
    this.isGuess = measurement.baseline.kind === 'estimated'
    if (!Number.isFinite(tokens)) throw new RangeError('the meter gave no number')
    this.measuredSeq = this.session.seq
    this.header = this.session.requestHeader()
    return tokens
  }

  /**
   * After a compaction the meter subtracts a 4-characters-a-token guess from the provider's real count, which leaves
   * far too much for Chinese text. Scaling the messages' real count by the share that remains comes closer.
   * What DSH will inject again with the next step is counted already.
   * @param {{baseline: {tokens: number}, surfaceTokens: number, surfaceDeltaTokens: number, totalTokens: number}} measurement
   */
  estimate({ baseline, surfaceTokens, surfaceDeltaTokens, totalTokens }) {
    const parts = projectionsOf(this.ctx, this.session, ['contextBreakdown'])?.contextBreakdown
    const { systemTokens = 0, toolsTokens = 0 } = parts ?? {}
    const fixed = systemTokens + toolsTokens
    const remaining = surfaceTokens - systemTokens
    const share = remaining / Math.max(1, remaining - surfaceDeltaTokens)
    const { facts, session } = this
    const returning = facts.isFreshlySummarised() ? tokensToReturn(session, facts.compactedSeq ?? 0) : 0
    return Math.round(Math.min(totalTokens, fixed + (baseline.tokens - fixed) * share) + returning)
  }
}

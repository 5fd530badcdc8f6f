// One session's size. DSH's meter is linear in the context, so a running session is measured only now and then.
// In between, the same total comes from DSH's running sums, for as long as those agree with the meter.
import { projectionsOf } from './agents.mjs'

/** While a turn runs, measuring takes at most one part in this many of DSH's time. */
const DUTY = { alone: 80, checking: 400 }

/** @typedef {{contextPressure?: {projectedTokens?: number}, contextBreakdown?: Record<string, number>}} Sums */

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
    /** @type {unknown} */
    this.header = undefined
    this.measuredAt = 0
    this.costMs = 0
    this.sumsAgree = false
    /** The meter has no count from the provider to go by, and takes four characters for a token. */
    this.isGuess = false
  }

  isCurrent() {
    return this.measuredSeq === this.session.seq
  }

  restLeft() {
    const duty = this.sumsAgree ? DUTY.checking : DUTY.alone
    return Math.max(0, this.measuredAt + this.costMs * duty - performance.now())
  }

  /** The size to report. @param {Sums | undefined} sums @param {boolean} running @returns {number | null} */
  latest(sums, running) {
    const summed = (sums && this.faults.attempt('details', () => this.totalOf(sums), this.session.id)) ?? null
    // Under a new request header, as after a change of effort, the meter drops the provider's count.
    if (running && !this.isCurrent() && this.restLeft() > 0 && this.header === this.session.requestHeader())
      return (this.sumsAgree && !this.isGuess ? summed : null) ?? this.tokens
    this.sumsAgree = this.measure() === summed && summed !== null
    return this.tokens
  }

  /** As the meter has it: the provider's last count plus what has come since, or DSH's own guess if that is more. @param {Sums} sums */
  totalOf({ contextPressure, contextBreakdown: parts }) {
    const { reply } = this.facts
    if (!reply?.usage || !parts || contextPressure?.projectedTokens === undefined) return null
    // The projection holds a guess of the reply's size, where the meter takes the provider's count.
    const correction = reply.usage.outputTokens - this.ctx.get('tokenMeter').estimateMessage(reply.message)
    const guess = parts.systemTokens + parts.toolsTokens + parts.messageTokens
    return Math.max(contextPressure.projectedTokens + correction, guess)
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
   * @param {{baseline: {tokens: number}, surfaceTokens: number, surfaceDeltaTokens: number, totalTokens: number}} measurement
   */
  estimate({ baseline, surfaceTokens, surfaceDeltaTokens, totalTokens }) {
    const parts = projectionsOf(this.ctx, this.session, ['contextBreakdown'])?.contextBreakdown
    const { systemTokens = 0, toolsTokens = 0 } = parts ?? {}
    const fixed = systemTokens + toolsTokens
    const remaining = surfaceTokens - systemTokens
    const share = remaining / Math.max(1, remaining - surfaceDeltaTokens)
    return Math.min(totalTokens, Math.round(fixed + (baseline.tokens - fixed) * share))
  }
}

// One session's size. DSH's meter is linear in the context, so a running session is measured only now and then.

/** While a turn runs, measuring takes at most one part in this many of DSH's time. */
const DUTY = 80

export class Usage {
  /** @param {import('./bridge.mjs').Bridge} bridge @param {Session} session @param {import('./log-facts.mjs').LogFacts} facts */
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
    this.restUntil = 0
  }

  isCurrent() {
    return this.measuredSeq === this.session.seq
  }

  restLeft() {
    return Math.max(0, this.restUntil - performance.now())
  }

  /** @returns {number | null} null if the meter failed */
  measure() {
    if (!this.isCurrent()) this.tokens = this.faults.attempt('usage', () => this.readMeter()) ?? null
    return this.tokens
  }

  /** @returns {number} */
  readMeter() {
    const started = performance.now()
    const measurement = this.ctx.get('tokenMeter').measure(this.session)
    // The first measurement replays the log, which says nothing of the next one's cost.
    if (this.measuredSeq >= 0) this.restUntil = started + (performance.now() - started) * DUTY
    const tokens = this.facts.awaitsReply ? this.estimate(measurement) : measurement.totalTokens
    this.measuredSeq = this.session.seq
    this.nodes = measurement.nodes.length
    return tokens
  }

  /**
   * After a compaction the meter subtracts a 4-characters-a-token guess from the provider's real count, which leaves
   * far too much for Chinese text. Scaling the real count by the share that remains comes closer.
   * @param {{baseline: {tokens: number}, surfaceTokens: number, surfaceDeltaTokens: number, totalTokens: number}} measurement
   */
  estimate({ baseline, surfaceTokens, surfaceDeltaTokens, totalTokens }) {
    const view = this.ctx.get('sessionProjections')?.snapshot(this.session, ['contextBreakdown']).values
    const remaining = surfaceTokens + (view?.contextBreakdown?.toolsTokens ?? 0)
    return Math.min(totalTokens, Math.round((baseline.tokens * remaining) / (remaining - surfaceDeltaTokens)))
  }
}

// One session's size: the provider's last count, and an estimate of what has come since. DSH's meter is linear in the
// context, so between its steps a running session is measured only now and then.
import { sum } from '../tokens.mjs'
import { readSurface, tokensToReturn, toolTokensOf, wideTokensAt } from './surface.mjs'

/** While a turn runs, measuring for reports takes at most one part in this many of DSH's time. */
const DUTY = 200
/** No tokenizer counts this many times the estimate. The constant allows for a prompt of the provider's own. */
const CREDIBLE = { times: 4, beside: 10_000 }
/** A count that is higher still includes something that does not grow with the text, such as hidden reasoning. */
const LARGEST_SCALE = 2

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
    /** The meter's size for each node. @type {readonly {seq: number, tokens: number}[]} */
    this.nodeSizes = []
    /** @type {unknown} */
    this.header = undefined
    this.measuredAt = 0
    this.costMs = 0
    /** There is no count from the provider to go by, so the whole size is an estimate. */
    this.isGuess = false
    /** The provider's tokens for each estimated one, at its last count. */
    this.scale = 1
    /** The part of the size that no compaction frees, as it was when the surface was last read. */
    this.fixedTokens = 0
  }

  isCurrent() {
    return this.measuredSeq === this.session.seq
  }

  /** Whether the size includes text that the provider has not counted. */
  isEstimate() {
    return this.isGuess || this.facts.hasUncounted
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
    if (repliedSeq < this.measuredSeq || this.isGuess || replyTokens === null) return this.tokens
    return this.isCredible(replyTokens, this.tokens ?? 0) ? replyTokens : this.measure()
  }

  /** @returns {number | null} null if the meter failed */
  measure() {
    if (!this.isCurrent()) this.tokens = this.faults.attempt('usage', () => this.readMeter(), this.session.id) ?? null
    return this.tokens
  }

  /** @returns {Surface} @throws if the meter failed */
  surface() {
    const tokens = this.measure()
    if (tokens === null) throw new RangeError('the meter failed')
    const surface = readSurface(this.ctx, this.session, tokens, this.nodeSizes)
    this.fixedTokens = surface.fixedTokens
    return surface
  }

  /** @param {number} count the provider's, for a request that it accepted @param {number} estimate of the same text */
  isCredible(count, estimate) {
    const window = this.session.requestContext?.()?.contextWindow ?? Infinity
    // A provider that counts so high twice in a row is believed, or the session would never be compacted.
    const isRepeated = (this.facts.earlierReplyTokens ?? 0) * 2 >= count
    return count <= window && (isRepeated || count <= estimate * CREDIBLE.times + CREDIBLE.beside)
  }

  /** @returns {number} */
  readMeter() {
    const started = performance.now()
    const measurement = this.ctx.get('tokenMeter').measure(this.session)
    const tokens = Math.round(this.sizeBy(measurement))
    if (!Number.isFinite(tokens + measurement.totalTokens)) throw new RangeError('the meter gave no number')
    // The first measurement replays the log, which says nothing of the next one's cost.
    if (this.measuredSeq >= 0) this.costMs = performance.now() - started
    this.measuredAt = started
    this.nodeSizes = measurement.nodes
    this.nodes = measurement.nodes.length
    this.measuredSeq = this.session.seq
    this.header = this.session.requestHeader()
    return tokens
  }

  /**
   * The meter takes any four characters for a token, so what it misses in text such as Chinese is added.
   * @param {{baseline: {kind: string, tokens: number}, nodes: {seq: number}[], surfaceTokens: number, totalTokens: number}} measurement
   */
  sizeBy({ baseline, nodes, surfaceTokens, totalTokens }) {
    const { facts, session } = this
    const missed = nodes.map(({ seq }) => wideTokensAt(session, seq))
    const estimate = toolTokensOf(session) + surfaceTokens + sum(missed)
    if (facts.awaitsReply) {
      this.isGuess = true
      // What DSH will inject again with the next step is counted already.
      const returning = facts.isFreshlySummarised() ? tokensToReturn(session, facts.shortenedSeq) : 0
      return (estimate + returning) * this.scale
    }
    const size = totalTokens + sum(missed.filter((_, index) => nodes[index].seq > facts.repliedSeq))
    const counted = estimate - (size - baseline.tokens)
    this.isGuess = baseline.kind !== 'usage' || !this.isCredible(baseline.tokens, counted)
    this.scale = this.isGuess ? 1 : Math.min(baseline.tokens / counted, LARGEST_SCALE)
    return this.isGuess ? estimate : size
  }
}

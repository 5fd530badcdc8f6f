// DSH retries a failing summariser at every step, and each try costs a whole context of input tokens.

const FIRST_WAIT_MS = 60_000
const LONGEST_WAIT_MS = 600_000

export class Breaker {
  /** @param {() => number} now a clock that never jumps */
  constructor(now = () => performance.now()) {
    this.now = now
    this.failures = 0
    this.until = 0
    /** The usage at which the pause ends early, since waiting any longer could strand the session. */
    this.earlyAt = Infinity
    this.endedEarly = false
    /** A summary has failed even on the easier terms of a stuck session. */
    this.wasTriedStuck = false
    /** @type {{reason: 'failed' | 'ineffective', error: string | null, retry_at: number} | null} */
    this.latest = null
  }

  /**
   * @param {'failed' | 'ineffective'} reason
   * @param {string | null} error
   * @param {{tokens: number, budget: number}} size the usage now, and the most that a request can hold
   */
  trip(reason, error, { tokens, budget }) {
    this.earlyAt = this.endedEarly ? Infinity : (tokens + budget) / 2
    const wait = Math.min(FIRST_WAIT_MS * 2 ** this.failures, LONGEST_WAIT_MS)
    this.failures += 1
    this.until = this.now() + wait
    this.latest = { reason, error, retry_at: Date.now() + wait }
  }

  reset() {
    this.failures = 0
    this.until = 0
    this.endedEarly = this.wasTriedStuck = false
    this.latest = null
  }

  isOpen() {
    return this.now() < this.until
  }

  /** Whether a compaction that is due may run. @param {number} tokens */
  allows(tokens) {
    if (!this.isOpen()) return true
    if (tokens < this.earlyAt) return false
    this.endedEarly = true
    this.until = 0
    return true
  }

  describe() {
    return this.latest && { ...this.latest, failures: this.failures }
  }
}

// DSH retries a failing summariser at every step, and each try costs a whole context of input tokens.

const FIRST_WAIT_MS = 60_000
const LONGEST_WAIT_MS = 600_000

export class Breaker {
  /** @param {() => number} now a clock that never jumps */
  constructor(now = () => performance.now()) {
    this.now = now
    this.failures = 0
    this.until = 0
    /** @type {{reason: 'failed' | 'ineffective', error: string | null, retry_at: number} | null} */
    this.latest = null
  }

  /** @param {'failed' | 'ineffective'} reason @param {string | null} error */
  trip(reason, error) {
    const wait = Math.min(FIRST_WAIT_MS * 2 ** this.failures, LONGEST_WAIT_MS)
    this.failures += 1
    this.until = this.now() + wait
    this.latest = { reason, error, retry_at: Date.now() + wait }
  }

  reset() {
    this.failures = 0
    this.until = 0
    this.latest = null
  }

  isOpen() {
    return this.now() < this.until
  }

  describe() {
    return this.latest && { ...this.latest, failures: this.failures }
  }
}

// DSH exits on an unhandled rejection, and a listener that throws can fail a turn. All bridge work runs through here.

const BRIDGE_URL = new URL('.', import.meta.url).href
const DETAILS_KEPT = 10
const RETRY_MS = 2000

/** An error's message may quote a session, so only its name and place are kept. @param {string} part @param {any} error */
function detailOf(part, error) {
  const frames = String(error?.stack).split('\n')
  const frame = frames.find((line) => /^\s+at /.test(line) && line.includes(BRIDGE_URL))
  const name = [error?.code, error?.name].find((word) => /^[A-Za-z_]{1,40}$/.test(word ?? ''))
  return { part, error: name ?? 'Error', place: frame?.split(BRIDGE_URL)[1].match(/^[^:]+:\d+/)?.[0] ?? '' }
}

export class Faults {
  /** @param {(part: string) => void} onChange @param {(line: string) => void} log */
  constructor(onChange, log) {
    /** For each part, the subjects (session ids, or '') whose latest run threw. @type {Map<string, Set<string>>} */
    this.failing = new Map()
    /** These outlast the fault, so that `doctor` can show one that came and went. @type {Map<string, object>} */
    this.details = new Map()
    this.onChange = onChange
    this.log = log
    this.closed = false
  }

  /** @param {string} part @param {string} subject */
  has(part, subject) {
    return this.failing.get(part)?.has(subject) ?? false
  }

  /**
   * @template T
   * @param {string} part
   * @param {() => T} work
   * @returns {T | undefined} undefined if the work threw
   */
  attempt(part, work, subject = '') {
    try {
      const result = work()
      this.clear(part, subject)
      return result
    } catch (error) {
      this.add(part, error, subject)
      return undefined
    }
  }

  /**
   * @template T
   * @param {string} part
   * @param {() => Promise<T>} work
   * @returns {Promise<T | undefined>} never rejects
   */
  async attemptAsync(part, work, subject = '') {
    try {
      const result = await work()
      this.clear(part, subject)
      return result
    } catch (error) {
      this.add(part, error, subject)
      return undefined
    }
  }

  /**
   * For writes, which a full disk or a virus scanner fails only for a while.
   * @param {string} part
   * @param {() => void} work
   */
  retry(part, work, subject = '') {
    this.attempt(part, work, subject)
    if (this.has(part, subject)) setTimeout(() => this.closed || this.retry(part, work, subject), RETRY_MS).unref()
  }

  /** @param {string} part @param {unknown} error */
  add(part, error, subject = '') {
    const detail = detailOf(part, error)
    const line = `compact-tray: ${detail.error} in ${part} at ${detail.place}`
    if (this.details.has(line) && this.has(part, subject)) return
    if (!this.details.has(line)) this.log(line)
    this.details = new Map([...this.details.set(line, detail)].slice(-DETAILS_KEPT))
    this.failing.set(part, (this.failing.get(part) ?? new Set()).add(subject))
    this.onChange(part)
  }

  /** @param {string} part @param {string} subject */
  clear(part, subject) {
    const subjects = this.failing.get(part)
    if (!subjects?.delete(subject)) return
    if (subjects.size === 0) this.failing.delete(part)
    this.onChange(part)
  }

  /** @param {string} subject */
  forget(subject) {
    for (const part of this.failing.keys()) this.clear(part, subject)
  }

  describe() {
    return { faults: [...this.failing.keys()], fault_details: [...this.details.values()] }
  }

  close() {
    this.closed = true
  }
}

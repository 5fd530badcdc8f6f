// DSH exits on an unhandled rejection, and a listener that throws can fail a turn. All bridge work runs through here.

export class Faults {
  /** @param {(part: string) => void} onChange */
  constructor(onChange) {
    /** The parts whose latest run threw. @type {Set<string>} */
    this.parts = new Set()
    this.onChange = onChange
  }

  /**
   * @template T
   * @param {string} part
   * @param {() => T} work
   * @returns {T | undefined} undefined if the work threw
   */
  attempt(part, work) {
    try {
      const result = work()
      this.mark(part, false)
      return result
    } catch {
      this.mark(part, true)
      return undefined
    }
  }

  /**
   * @template T
   * @param {string} part
   * @param {() => Promise<T>} work
   * @returns {Promise<T | undefined>} never rejects
   */
  async attemptAsync(part, work) {
    try {
      const result = await work()
      this.mark(part, false)
      return result
    } catch {
      this.mark(part, true)
      return undefined
    }
  }

  /** @param {string} part @param {boolean} faulty */
  mark(part, faulty) {
    if (this.parts.has(part) === faulty) return
    if (faulty) this.parts.add(part)
    else this.parts.delete(part)
    this.onChange(part)
  }
}

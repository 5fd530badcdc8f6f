/** The calls made for one summary, and what they used. */
export class Spending {
  constructor() {
    this.attempts = 0
    /** @type {TokenUsage | null} */
    this.usage = null
    /** The model last called. @type {string | null} */
    this.summariser = null
    /** Set when a summariser proves to read only part of its input. @type {ShortRead | null} */
    this.shortRead = null
  }

  /** @param {Partial<TokenUsage> | null} more */
  add(more) {
    if (!more) return
    const usage = this.usage ?? { input_tokens: 0, cache_read_tokens: 0, output_tokens: 0 }
    this.usage = {
      input_tokens: usage.input_tokens + (more.input_tokens ?? 0),
      cache_read_tokens: usage.cache_read_tokens + (more.cache_read_tokens ?? 0),
      output_tokens: usage.output_tokens + (more.output_tokens ?? 0),
    }
  }
}

// Tells whether a turn's replies come faster than anyone could read the figures, so that fewer reports will do.

const QUICK_MS = 100
const STREAK = { racing: 4, most: 8 }

export class Tempo {
  constructor() {
    /** Quick replies lately. A slow one only halves it, so that a single pause does not end a race. */
    this.streak = 0
    this.repliedAt = -Infinity
  }

  /**
   * @param {string} type of a session event
   * @param {number} now in milliseconds
   * @returns {import('./feed.mjs').Pace} how soon to report it
   */
  paceOf(type, now) {
    const quick = now - this.repliedAt < QUICK_MS
    const reply = type === 'assistant/message'
    if (reply) {
      this.streak = quick ? Math.min(this.streak + 1, STREAK.most) : Math.floor(this.streak / 2)
      this.repliedAt = now
    } else if (type === 'turn/end' || type === 'compaction/start') {
      this.streak = 0
    }
    if (quick && this.streak >= STREAK.racing) return 'lazy'
    return reply ? 'now' : 'soon'
  }
}

// What a session's events say about its growth and its compactions. The log is read, never written.

const TURNS_KEPT = 8
const EVENTS_REPLAYED = 4000
const TIMELINE_POINTS = 600

/** @param {SessionEvent} event @returns {number | null} the context's size after a reply, as the provider counted it */
export function tokensAfter(event) {
  const usage = event.type === 'assistant/message' ? event.data.usage : undefined
  if (!usage) return null
  return usage.inputTokens + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0) + usage.outputTokens
}

/** @param {Session} session @returns {SessionEvent | null} */
export function lastCheckpoint(session) {
  for (let seq = session.seq - 1; seq >= 0; seq -= 1) {
    const event = session.eventAt(seq)
    if (event.type === 'compaction/summary') return event
  }
  return null
}

/** The latest replies' sizes, oldest first. @param {Session} session */
export function timelineOf(session) {
  const points = []
  for (let seq = session.seq - 1; seq >= 0 && points.length < TIMELINE_POINTS; seq -= 1) {
    const event = session.eventAt(seq)
    const tokens = tokensAfter(event)
    if (tokens !== null) points.push({ seq, at: event.time, tokens })
  }
  return points.reverse()
}

export class LogFacts {
  /** @param {Session} session */
  constructor(session) {
    /** @type {number | null} */
    this.compactedSeq = lastCheckpoint(session)?.seq ?? null
    /** Between a compaction and the next reply, the meter can only estimate. */
    this.awaitsReply = false
    /** Tokens added by each recent turn that had no compaction. @type {number[]} */
    this.turnGrowth = []
    /** The latest reply since the last compaction. @type {{message: object, usage?: {outputTokens: number}} | null} */
    this.reply = null
    /** @type {number | null} */
    this.replyTokens = null
    /** @type {number | null} */
    this.tokensAtTurnStart = null
    this.lastEventAt = 0
    for (let seq = Math.max(0, session.seq - EVENTS_REPLAYED); seq < session.seq; seq += 1)
      this.observe(session.eventAt(seq))
  }

  /** @param {SessionEvent} event */
  observe(event) {
    this.lastEventAt = event.time
    if (event.type === 'assistant/message') {
      this.awaitsReply = false
      this.reply = event.data
      this.replyTokens = tokensAfter(event)
    } else if (event.type === 'compaction/summary') {
      this.compactedSeq = event.seq
      this.awaitsReply = true
      this.reply = this.replyTokens = this.tokensAtTurnStart = null
    } else if (event.type === 'turn/start') {
      this.tokensAtTurnStart = this.replyTokens
    } else if (event.type === 'turn/end' && this.tokensAtTurnStart !== null && this.replyTokens !== null) {
      const growth = this.replyTokens - this.tokensAtTurnStart
      if (growth > 0) this.turnGrowth = [...this.turnGrowth, growth].slice(-TURNS_KEPT)
    }
  }
}

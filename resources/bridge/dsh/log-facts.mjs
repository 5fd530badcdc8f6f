// What a session's events say about its activity, its growth and its compactions.
import { sum } from '../tokens.mjs'
import { failureOf, isRejection } from './failures.mjs'
import { findLast, isPrompt, isSummary, putsHistoryAway, tokensAfter } from './log.mjs'
import { estimateMessage } from './surface.mjs'

const TURNS_KEPT = 8
export const EVENTS_REPLAYED = 4000
/** The events after which a session's plan may differ. */
const REPLANNING = new Set(['model/selection', 'request/header', 'turn/end', 'agent-preset/selected'])

/** A prompt or a slash command. @param {SessionEvent} event */
const isTyped = (event) => isPrompt(event) || (event.type === 'command/run' && event.data.source?.kind === 'user')

export class LogFacts {
  /** @param {Session} session */
  constructor(session) {
    this.session = session
    /** @type {number | null} */
    this.compactedSeq = findLast(session, isSummary)?.seq ?? null
    /** The same, for the last checkpoint that was more than a correction. */
    this.shortenedSeq = -1
    /** Between a compaction and the next reply, the meter can only estimate. */
    this.awaitsReply = false
    this.repliedSeq = -1
    /** The context holds text that has come since the latest reply. */
    this.hasUncounted = false
    /** How many turns in a row the provider has rejected, with no reply and no shrinking between them. */
    this.refusedTurns = 0
    /** Tokens added by each recent turn that had no compaction. @type {number[]} */
    this.turnGrowth = []
    /** The model that gave the latest reply. @type {ModelId | null} */
    this.repliedBy = null
    /** The size after the latest reply, if there has been no compaction since. @type {number | null} */
    this.replyTokens = null
    /** The same for the reply before that one. @type {number | null} */
    this.earlierReplyTokens = null
    /** @type {number | null} */
    this.tokensAtTurnStart = null
    /** The size of the messages that the coming step will add, such as a paste. The log does not have them yet. */
    this.incomingTokens = 0
    this.isPromptIncoming = false
    this.turns = 0
    /** @type {number | null} */
    this.turnStartedAt = null
    /** @type {number | null} */
    this.preStepMs = null
    this.activeAt = 0
    this.typedAt = 0
    for (let seq = Math.max(0, session.seq - EVENTS_REPLAYED); seq < session.seq; seq += 1)
      this.observe(session.eventAt(seq))

    if (this.repliedSeq < 0) this.repliedSeq = findLast(session, ({ type }) => type === 'assistant/message')?.seq ?? -1

    // These count from the load, and what a fork has inherited was not typed in it.
    this.turns = 0
    this.turnStartedAt = this.preStepMs = null
    this.activeAt = session.seq > 0 ? session.eventAt(session.seq - 1).time : 0
    const typed = findLast(session, isTyped, { from: session.inheritedEventCount })
    this.typedAt = typed?.time ?? (session.header.isSeeded ? 0 : session.header.createdAt)
  }

  /** @param {Message[]} messages those that a step has taken from the queue */
  expect(messages) {
    this.incomingTokens = sum(messages.map(estimateMessage))
    this.isPromptIncoming = messages.some(({ source }) => source?.kind === 'user')
  }

  hasRequest() {
    return this.session.requestHeader() !== undefined
  }

  /** No reply has come since the last summary. */
  isFreshlySummarised() {
    return this.shortenedSeq > this.repliedSeq
  }

  /** @param {SessionEvent} event */
  changesPlan(event) {
    return REPLANNING.has(event.type)
  }

  /** DSH notes that a request was accepted. A frame for that would make the reply wait for the throttle. @param {SessionEvent} event */
  isReceipt(event) {
    return event.type === 'session-log-deepseek/delivery-accepted'
  }

  /** @param {SessionEvent} event @returns {'reply' | 'turn_end' | 'trim' | 'transaction_start' | 'transaction_end' | null} */
  observe(event) {
    const { type, data, time } = event
    if (isTyped(event)) this.typedAt = time
    if (type === 'step/start' || type === 'turn/end') this.expect([])
    switch (type) {
      case 'turn/start':
        this.turns += 1
        this.activeAt = this.turnStartedAt = time
        this.tokensAtTurnStart = this.replyTokens
        return null
      case 'step/start':
        if (this.turnStartedAt !== null) this.preStepMs = time - this.turnStartedAt
        this.turnStartedAt = null
        return null
      case 'user/message':
      case 'tool/result':
        this.hasUncounted = true
        return null
      case 'assistant/message':
        this.awaitsReply = this.hasUncounted = false
        this.refusedTurns = 0
        this.repliedSeq = event.seq
        this.repliedBy = data.message.source
        this.earlierReplyTokens = this.replyTokens
        this.replyTokens = tokensAfter(event)
        return 'reply'
      case 'turn/end': {
        const growth = (this.replyTokens ?? 0) - (this.tokensAtTurnStart ?? Infinity)
        if (growth > 0) this.turnGrowth = [...this.turnGrowth, growth].slice(-TURNS_KEPT)
        this.activeAt = time
        if (data.reason?.error && isRejection(failureOf(data.reason.error))) this.refusedTurns += 1
        return 'turn_end'
      }
      case 'model/selection':
        this.activeAt = time
        return null
      case 'compaction/prune':
        this.forgetReply()
        return 'trim'
      case 'compaction/start':
        return 'transaction_start'
      case 'compaction/summary':
        this.compactedSeq = event.seq
        if (putsHistoryAway(this.session, event)) this.shortenedSeq = event.seq
        this.forgetReply()
        return null
      case 'compaction/end':
        return 'transaction_end'
      default:
        return null
    }
  }

  forgetReply() {
    this.awaitsReply = true
    this.refusedTurns = 0
    this.replyTokens = this.tokensAtTurnStart = null
  }
}

// Reads a session's log. Nothing here writes to it.

import { usageOf } from './summary-call.mjs'
import { estimateMessage, isInjectedAgain } from './surface.mjs'

const TIMELINE_POINTS = 600
/** What a checkpoint that no model wrote names as its model. */
export const NO_MODEL = {
  outline: { provider: 'compact-tray', model: 'outline' },
  user: { provider: 'compact-tray', model: 'user' },
}

/** @param {SessionEvent} event @returns {number | null} the context's size after a reply, as the provider counted it */
export function tokensAfter(event) {
  const usage = event.type === 'assistant/message' ? event.data.usage : undefined
  if (!usage) return null
  // An adapter gives zeros where the provider sends no usage.
  return usage.inputTokens + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0) + usage.outputTokens || null
}

/** @param {Log} log @param {(event: SessionEvent) => unknown} matches @returns {SessionEvent | null} */
export function findLast(log, matches, { from = 0, to = log.seq - 1 } = {}) {
  for (let seq = Math.min(to, log.seq - 1); seq >= from; seq -= 1) {
    const event = log.eventAt(seq)
    if (matches(event)) return event
  }
  return null
}

/** A message of the user's has joined the agent's queue. @param {SessionEvent} event */
export const isPrompt = ({ type, data }) =>
  type === 'agent/inbox/spliced' && data.inserted.some((/** @type {any} */ input) => input.source?.kind === 'user')

/** @param {SessionEvent} event */
export const isSummary = (event) => event.type === 'compaction/summary'

/** A summary that takes the place of a checkpoint alone puts no history away. @param {Log} log @param {SessionEvent} event a summary's */
export const putsHistoryAway = (log, event) =>
  event.data.shadowedSeqs.some(
    (/** @type {number} */ seq) => log.eventAt(seq).data.source?.kind !== 'compact-checkpoint',
  )

/**
 * Whether this event is another plugin's removal of a message at or before `seq`.
 * @param {Log} log
 * @param {SessionEvent & {surfaceOp?: any}} event
 * @param {number} seq
 */
export const withdrawsUpTo = (log, { type, surfaceOp, seq: at }, seq) =>
  surfaceOp?.op === 'replace' &&
  surfaceOp.startSeq <= seq &&
  type !== 'system/message' &&
  !/^compaction\/(prune|summary)$/.test(log.eventAt(at - 1).type)

/** @param {Log} log @param {number} [endSeq] where the compaction ended; by default the latest good one @returns {string[] | null} */
export function checkpointTexts(log, endSeq) {
  if (endSeq !== undefined && (endSeq >= log.seq || log.eventAt(endSeq).type !== 'compaction/end')) return null
  const stopsAtStart = endSeq !== undefined
  const event = findLast(log, (each) => isSummary(each) || (stopsAtStart && each.type === 'compaction/start'), {
    to: endSeq,
  })
  return event?.data.summary?.map((/** @type {{text?: string}} */ block) => block.text ?? '') ?? null
}

/** The latest replies' sizes, oldest first. @param {Log} log */
export function timelineOf(log) {
  const points = []
  for (let seq = log.seq - 1; seq >= 0 && points.length < TIMELINE_POINTS; seq -= 1) {
    const event = log.eventAt(seq)
    const tokens = tokensAfter(event)
    if (tokens !== null) points.push({ seq, at: event.time, tokens })
  }
  return points.reverse()
}

/**
 * The first compaction from this event on: any trims, then at most one transaction.
 * @param {Log} log
 * @param {number} from
 * @returns {LoggedCompaction | null}
 */
export function readCompaction(log, from) {
  /** @type {LoggedCompaction | null} */
  let found = null
  for (let seq = from; seq < log.seq; seq += 1) {
    const { type, data, time } = log.eventAt(seq)
    if (type === 'compaction/prune' || type === 'compaction/start') {
      const blank = { inTurn: true, open: false, error: null, trimmedNodes: 0, trimmedTokens: 0, summary: null }
      found ??= { ...blank, startSeq: seq, startedAt: time, endSeq: seq, endedAt: time }
    }
    if (!found) continue
    if (type === 'compaction/prune' && seq + 1 < log.seq) {
      seq += 1 // the trimmed result
      found.trimmedNodes += 1
      found.trimmedTokens += Math.max(0, data.shadowedTokenCount - estimateMessage(log.eventAt(seq).data.message))
      Object.assign(found, { endSeq: seq, endedAt: time })
    } else if (type === 'compaction/start') {
      Object.assign(found, { open: true, inTurn: data.turn !== null })
    } else if (found.open && isPrompt(log.eventAt(seq))) {
      found.promptedAt ??= time
    } else if (type === 'compaction/summary') {
      found.summary = {
        model: { provider: data.provider, model: data.model },
        nodes: data.shadowedSeqs.length,
        tokens: data.shadowedTokenCount,
        addedTokens: estimateMessage({ role: 'user', content: data.summary }),
        usage: data.usage ? usageOf(data.usage) : null,
      }
    } else if (type === 'compaction/end') {
      const error = data.error === undefined ? null : String(data.error)
      return { ...found, open: false, endSeq: seq, endedAt: time, error }
    } else if (found.open && type === 'session/end-seed') {
      return { ...found, open: false, endSeq: seq, error: 'DSH stopped, which cancelled the compaction' }
    } else if (!found.open && /^(step|turn|request)\//.test(type)) {
      break
    }
  }
  return found
}

/** By how much an event changes the context, as far as the log tells. @param {SessionEvent} event */
function growthBy({ type, data }) {
  if (type === 'compaction/prune' || type === 'compaction/summary') return -data.shadowedTokenCount
  return type === 'user/message' || type === 'tool/result' ? estimateMessage(data.message ?? data) : 0
}

/** Estimates from the nearest replies, whose sizes the provider counted. @param {Log} log @param {LoggedCompaction} compaction */
export function sizesAround(log, { startSeq, endSeq, error }) {
  const reply = findLast(log, tokensAfter, { to: startSeq })
  if (!reply) return { before: null, after: null }
  /** @param {number} end */
  const sizeAt = (end) => {
    let tokens = tokensAfter(reply) ?? 0
    for (let seq = reply.seq + 1; seq < end; seq += 1) tokens += growthBy(log.eventAt(seq))
    return Math.max(0, tokens)
  }
  const before = sizeAt(startSeq)
  if (error !== null) return { before, after: null }
  let added = 0
  for (let seq = endSeq + 1; seq < log.seq && growthBy(log.eventAt(seq)) >= 0; seq += 1) {
    const event = log.eventAt(seq)
    const tokens = tokensAfter(event)
    if (tokens) return { before, after: Math.max(0, tokens - event.data.usage.outputTokens - added) }
    if (!isInjectedAgain(event.data)) added += growthBy(event)
  }
  return { before, after: sizeAt(endSeq + 1) }
}

/** Those in the last `events` events, less what a fork has inherited. @param {Session} session @param {number} events */
export function ownCompactions(session, events) {
  const found = []
  let next = readCompaction(session, Math.max(session.inheritedEventCount ?? 0, session.seq - events))
  for (; next; next = next.open ? null : readCompaction(session, next.endSeq + 1)) found.push(next)
  return found
}

// What the app works out costs from: every model call and shrink of a session, and whether its cache still holds.
import { setImmediate as yieldToDsh } from 'node:timers/promises'
import { keyOf } from '../models.mjs'
import { lastRequestOf } from './budget.mjs'
import { NO_MODEL, readCompaction, tokensAfter } from './log.mjs'
import { usageOf } from './summary-call.mjs'
import { estimateInput, estimateMessage, isInjectedAgain } from './surface.mjs'

const SLICE_MS = 4

/** @param {LoggedCompaction} compaction */
function shrinksOf({ startSeq, endSeq, trimmedNodes, trimmedTokens, summary }) {
  const trim = {
    seq: startSeq,
    method: 'trim',
    removed_tokens: trimmedTokens,
    added_tokens: 0,
    model: null,
    usage: null,
  }
  const summarised = summary && {
    seq: endSeq,
    method: keyOf(summary.model) === keyOf(NO_MODEL.outline) ? 'outline' : 'summary',
    removed_tokens: summary.tokens,
    added_tokens: summary.addedTokens,
    model: keyOf(summary.model),
    usage: summary.usage,
  }
  return [...(trimmedNodes > 0 ? [trim] : []), ...(summarised ? [summarised] : [])]
}

/**
 * What a fork has inherited was paid for by its source, and is left out.
 * @param {import('./stored.mjs').SessionLog} log of an open or a closed session
 * @param {(message: Message) => number} trimmableShare
 */
export async function ledgerOf(log, trimmableShare) {
  /** The part of a request that no compaction shrinks. @type {SummaryInput} */
  const fixed = { messages: [] }
  const calls = []
  const shrinks = []
  let readTo = -1
  let [added, trimmable] = [0, 0]
  let sliceEnd = 0
  for (let seq = 0; seq < log.seq; seq += 1) {
    if (performance.now() > sliceEnd) {
      await yieldToDsh()
      sliceEnd = performance.now() + SLICE_MS
    }
    const event = log.eventAt(seq)
    if (event.type === 'request/header') fixed.tools = event.data.header.tools
    if (event.type === 'system/message' && fixed.messages.length === 0) fixed.messages = [event.data.message]
    if (seq < (log.inheritedEventCount ?? 0)) continue
    if (tokensAfter(event) !== null) {
      const call = { seq, at: event.time, model: keyOf(event.data.message.source), ...usageOf(event.data.usage) }
      calls.push({ ...call, new_tokens: added, trimmable_tokens: Math.round(trimmable) })
      added = trimmable = 0
    }
    const message = event.surfaceOp === 'append' && (event.data.message ?? event.data)
    if (message?.content && !isInjectedAgain(message)) {
      const tokens = estimateMessage(message)
      added += tokens
      trimmable += trimmableShare(message) * tokens
    }
    const compaction = seq > readTo && event.type.startsWith('compaction/') && readCompaction(log, seq)
    if (!compaction) continue
    shrinks.push(...shrinksOf(compaction))
    readTo = compaction.endSeq
  }
  return { calls, shrinks, fixed_tokens: estimateInput(fixed) }
}

/** Why the next request will miss the provider's cache, if it will. @param {Session} session @param {Selection} next */
export function cacheMissOf(session, next) {
  const last = lastRequestOf(session)
  if (!last) return null
  const changesEffort = next.reasoningEffort !== undefined && next.reasoningEffort !== last.reasoningEffort
  const cause = keyOf(last) === keyOf(next) ? changesEffort && 'effort' : 'model'
  return cause ? { cause, cached_model: keyOf(last) } : null
}

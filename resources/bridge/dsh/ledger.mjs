// Every model call and every shrink of a session, from which the app works out what another threshold would have cost.
import { setImmediate as yieldToDsh } from 'node:timers/promises'
import { keyOf } from '../models.mjs'
import { readCompaction, tokensAfter } from './log.mjs'
import { usageOf } from './summary-call.mjs'
import { estimateMessage, fixedTokensOf } from './surface.mjs'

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
    method: 'summary',
    removed_tokens: summary.tokens,
    added_tokens: summary.addedTokens,
    model: keyOf(summary.model),
    usage: summary.usage,
  }
  return [...(trimmedNodes > 0 ? [trim] : []), ...(summarised ? [summarised] : [])]
}

/** @param {Session} session @param {(message: Message) => number} trimmableShare */
export async function ledgerOf(session, trimmableShare) {
  const calls = []
  const shrinks = []
  let readTo = -1
  let trimmable = 0
  let sliceEnd = 0
  for (let seq = 0; seq < session.seq; seq += 1) {
    if (performance.now() > sliceEnd) {
      await yieldToDsh()
      sliceEnd = performance.now() + SLICE_MS
    }
    const event = session.eventAt(seq)
    if (event.type === 'tool/result' && event.surfaceOp === 'append')
      trimmable += trimmableShare(event.data.message) * estimateMessage(event.data.message)
    if (tokensAfter(event) !== null) {
      const model = keyOf(event.data.message.source)
      calls.push({ seq, at: event.time, model, ...usageOf(event.data.usage), trimmable_tokens: Math.round(trimmable) })
      trimmable = 0
    }
    const compaction = seq > readTo && event.type.startsWith('compaction/') && readCompaction(session, seq)
    if (!compaction) continue
    shrinks.push(...shrinksOf(compaction))
    readTo = compaction.endSeq
  }
  return { calls, shrinks, fixed_tokens: fixedTokensOf(session) }
}

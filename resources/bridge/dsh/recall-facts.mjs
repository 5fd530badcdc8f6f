// What a log says about recall: whether anything was put away, and how often the agent has looked.

import { TOOL_NAME } from './calls.mjs'
import { findLast } from './log.mjs'
import { isToolCall } from './surface.mjs'

/** @param {SessionEvent} event */
export const putsAway = ({ type }) => type === 'compaction/summary' || type === 'compaction/prune'

export class RecallFacts {
  constructor() {
    /** The next event to read. */
    this.seq = 0
    this.hasPutAway = false
    /** Without those that a fork has inherited. */
    this.searches = 0
  }

  /** Reads the events that have come since the last call. @param {Log & {inheritedEventCount?: number}} log */
  read(log) {
    const inherited = log.inheritedEventCount ?? 0
    for (const end = log.seq; this.seq < end; this.seq += 1) {
      const event = log.eventAt(this.seq)
      const isCall = event.type === 'tool/call' || event.type === 'tool/ptc-dispatch'
      if (isCall && event.data.name === TOOL_NAME && this.seq >= inherited) this.searches += 1
      this.hasPutAway ||= putsAway(event)
    }
    return this
  }
}

/** How many tools the latest reply has called. @param {Log} log @returns {number} */
export const callsInStep = (log) =>
  findLast(log, ({ type }) => type === 'assistant/message')?.data.message.content.filter(isToolCall).length ?? 0

/** The first event that can belong to the compaction that ended at `endSeq`. @param {Log} log @param {number} endSeq */
export function startOfCompaction(log, endSeq) {
  const before = findLast(log, ({ type }) => /^(step\/|turn\/|request\/|compaction\/end)/.test(type), {
    to: endSeq - 1,
  })
  return before ? before.seq + 1 : 0
}

/** A call is logged after the reply that made it. @param {Log} log @param {number} seq @returns {number} */
export function messageSeqOf(log, seq) {
  if (seq >= log.seq || log.eventAt(seq).type !== 'tool/call') return seq
  return findLast(log, ({ type }) => type === 'assistant/message', { to: seq })?.seq ?? seq
}

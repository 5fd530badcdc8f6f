// How a hand-off names the sessions whose settings and notes it follows. Its header has no parent, since it is no fork.
import { HANDOFF_KIND } from './sources.mjs'

/** What a log says of this never changes once its first message has been queued. @type {WeakMap<Log, {lineage: string[]} | null>} */
const known = new WeakMap()

/** @param {Message} message the one that opens a hand-off @param {string[]} lineage its source's, nearest first @returns {Message} */
export const withLineage = (message, lineage) => ({ ...message, source: { ...message.source, lineage } })

/**
 * The message is found where it was queued, since the first step needs its settings before it logs its messages.
 * @param {Log} log
 * @returns {{lineage: string[]} | null} null for a session that no hand-off made
 */
export function handoffOf(log) {
  for (let seq = 0; seq < log.seq && !known.has(log); seq += 1) {
    const { type, data } = log.eventAt(seq)
    if (type !== 'agent/inbox/spliced' && type !== 'turn/start') continue
    const source = data.inserted?.[0]?.source
    known.set(log, source?.kind === HANDOFF_KIND ? { lineage: source.lineage } : null)
  }
  return known.get(log) ?? null
}

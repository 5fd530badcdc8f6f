// The message with which a hand-off starts. It holds a checkpoint of the source, and names the sessions that it came from.
import { randomUUID } from 'node:crypto'

export const HANDOFF_KIND = 'compact-tray-handoff'

/**
 * @typedef {object} Handoff
 * @property {{id: string, seq: number}[]} sources the whole chain, nearest first, each with its log's length at the time
 * @property {string[]} lineage the sessions whose settings and notes it follows, nearest first
 */

/** What a log says of this never changes once its first message has been queued. @type {WeakMap<Log, Handoff | null>} */
const known = new WeakMap()

/** @param {Handoff} handoff @param {string} title @param {string} intro @param {string[]} texts @returns {Message} */
export const handoffMessage = ({ sources, lineage }, title, intro, texts) => ({
  role: 'user',
  id: randomUUID(),
  source: { kind: HANDOFF_KIND, form: 'notice', summary: title.toWellFormed(), sources, lineage },
  content: [intro, ...texts].map((text) => ({ type: 'text', text: text.toWellFormed() })),
})

/** The blocks of the checkpoint that a hand-off's message holds. @param {Message | null} message @returns {string[] | null} */
export const handoffTexts = (message) =>
  message?.source?.kind === HANDOFF_KIND ? message.content.slice(1).map(({ text }) => text) : null

/**
 * The message is found where it was queued, since the first step lists its tools before it logs its messages.
 * @param {Log} log
 * @returns {Handoff | null} null for a session that no hand-off made
 */
export function handoffOf(log) {
  for (let seq = 0; seq < log.seq && !known.has(log); seq += 1) {
    const { type, data } = log.eventAt(seq)
    if (type !== 'agent/inbox/spliced' && type !== 'turn/start') continue
    const source = data.inserted?.[0]?.source
    known.set(log, source?.kind === HANDOFF_KIND ? { sources: source.sources, lineage: source.lineage } : null)
  }
  return known.get(log) ?? null
}

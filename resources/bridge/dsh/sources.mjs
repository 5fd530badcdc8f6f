// How a hand-off names the sessions that it came from, and how their messages are told from its own.
import { randomUUID } from 'node:crypto'

export const HANDOFF_KIND = 'compact-tray-handoff'
/** Each session of a chain has this many ids, which is far more than a log that DSH can open has events. */
const IDS_PER_SESSION = 10_000_000

/** `seq` is the length that the source's log had at the hand-off. @typedef {{id: string, seq: number}} Source */

/** The sources of each log that has had a reply, after which they cannot change. @type {WeakMap<Log, Source[]>} */
const known = new WeakMap()

/** The sessions that this one was handed off from, oldest first. @param {Log} log @returns {Source[]} */
export function sourcesOf(log) {
  for (let seq = 0; !known.has(log) && seq < log.seq; seq += 1) {
    const { type, data } = log.eventAt(seq)
    if (type === 'assistant/message') known.set(log, [])
    if (type === 'user/message' && data.source?.kind === HANDOFF_KIND) known.set(log, data.source.sources)
  }
  return known.get(log) ?? []
}

/** What later sessions of a chain add to the seqs of the session at this place in it. @param {number} place */
export const firstIdAt = (place) => (place + 1) * IDS_PER_SESSION

/** The place in the chain of the session that has this id, or -1 for the session's own. @param {number} id */
export const placeOf = (id) => Math.floor(id / IDS_PER_SESSION) - 1

/**
 * The message that opens a hand-off. It names the whole chain, so that deleting one session hides no other.
 * @param {Agent} source
 * @param {string[]} texts the blocks of a checkpoint that was written for a hand-off
 * @param {string} title one short line, which DSH's chat shows
 * @returns {Message}
 */
export const handoffMessageOf = ({ id, session }, texts, title) => ({
  role: 'user',
  id: randomUUID(),
  source: {
    kind: HANDOFF_KIND,
    form: 'notice',
    summary: title.toWellFormed(),
    sources: [...sourcesOf(session), { id, seq: session.seq }],
  },
  content: texts.map((text) => ({ type: 'text', text })),
})

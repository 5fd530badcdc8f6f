// How a hand-off names the sessions that it came from, and how their messages are told from its own.
import { randomUUID } from 'node:crypto'
import { storedLog } from './stored.mjs'

export const HANDOFF_KIND = 'compact-tray-handoff'
/** Each session of a chain has this many ids, which is far more than a log that DSH can open has events. */
const IDS_PER_SESSION = 10_000_000

/** `seq` is the length that the source's log had at the hand-off. @typedef {{id: string, seq: number}} Source */

/** The sources of each log that has had a reply, after which they cannot change. @type {WeakMap<Log, Source[]>} */
const known = new WeakMap()

/**
 * The message is found where it was queued too, since the first step lists its tools before it logs its messages.
 * @param {Log} log
 * @returns {Source[]} the sessions that this one was handed off from, oldest first
 */
export function sourcesOf(log) {
  for (let seq = 0; !known.has(log) && seq < log.seq; seq += 1) {
    const { type, data } = log.eventAt(seq)
    if (type === 'assistant/message') known.set(log, [])
    /** @type {Message[]} */
    const messages = type === 'user/message' ? [data] : type === 'agent/inbox/spliced' ? data.inserted : []
    const handoff = messages.find(({ source }) => source?.kind === HANDOFF_KIND)
    if (handoff) known.set(log, handoff.source.sources)
  }
  return known.get(log) ?? []
}

/** What later sessions of a chain add to the seqs of the session at this place in it. @param {number} place */
export const firstIdAt = (place) => (place + 1) * IDS_PER_SESSION

/** @param {number} id @returns {number} what was added to the message's seq, which is 0 for the session's own */
export const firstIdIn = (id) => id - (id % IDS_PER_SESSION)

/** `log` is null if the session is gone. @typedef {{id: string, log: Log | null, end: number, firstId: number}} OpenSource */

/** A source that cannot be read must not keep the others from being searched. @param {Context} ctx @param {string} id @returns {Promise<Log | null>} */
const logOf = async (ctx, id) => ctx.get('agents').get(id)?.session ?? (await storedLog(ctx, id).catch(() => null))

/** @param {Context} ctx @param {Log} log @returns {Promise<OpenSource[]>} oldest first */
export const openSources = (ctx, log) =>
  Promise.all(
    sourcesOf(log).map(async ({ id, seq }, place) => ({
      id,
      log: await logOf(ctx, id),
      end: seq,
      firstId: firstIdAt(place),
    })),
  )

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

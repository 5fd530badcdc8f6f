// The messages of a session, and of those that it was handed off from, as plain text. It knows which are put away.
import { TOOL_NAME } from '../dsh/calls.mjs'
import { loggedMessageOf, resultTextAt } from '../dsh/logged-message.mjs'
import { messageSeqOf, startOfCompaction } from '../dsh/recall-facts.mjs'
import { Removals } from '../dsh/removals.mjs'
import { senderOf } from '../dsh/senders.mjs'
import { firstIdIn } from '../dsh/sources.mjs'

/**
 * One session's share of an archive. `sourceId` is null for the session's own.
 * @typedef {{sourceId: string | null, log: Log, end: number, firstId: number, removals: Removals}} Part
 * A call, with the reply that made it and the offset at which it starts in that reply's text.
 * @typedef {import('../dsh/logged-message.mjs').Call & {reply: Entry, start: number}} MadeCall
 *
 * @typedef {object} Entry
 * @property {number} id
 * @property {Part} part
 * @property {number} seq in the part's log
 * @property {number} position among the archive's messages
 * @property {number} time
 * @property {string} role
 * @property {string} author as the outline names it
 * @property {string} text
 * @property {MadeCall} [call] the one that a result answers
 * @property {Entry[]} results those of a reply's calls
 */

/** What a later call must share with this one to bear on it. @param {MadeCall} call */
const topicsOf = ({ files, command }) =>
  command === null ? files.map((file) => `file ${file}`) : [`command ${command}`]

export class Archive {
  /** @param {Log} log @param {import('../dsh/sources.mjs').OpenSource[]} sources oldest first */
  constructor(log, sources) {
    this.log = log
    this.sources = sources
    /** @type {Part} */
    this.own = { sourceId: null, log, end: Infinity, firstId: 0, removals: new Removals() }
    const earlier = sources.flatMap(({ id, log, end, firstId }) =>
      log ? { sourceId: id, log, end, firstId, removals: new Removals() } : [],
    )
    this.parts = [...earlier, this.own]
    /** Oldest first. Those still in the context are here too, since they can overrule an earlier one. @type {Entry[]} */
    this.entries = []
    /** @type {Map<number, Entry>} */
    this.byId = new Map()
    /** @type {Map<string, MadeCall>} */
    this.openCalls = new Map()
    /** The results of the calls that changed each file, and of those that ran each command. @type {Map<string, Entry[]>} */
    this.byTopic = new Map()
  }

  /** Reads the events that have come since the last call. @returns {import('./slices.mjs').Work<void>} */
  *update() {
    for (const part of this.parts) {
      const { log, removals, end } = part
      // A source is read past the hand-off too, since a plugin may have withdrawn a message there since.
      while (removals.seq < log.seq) {
        const event = removals.readNext(log)
        if (!event.surfaceOp) continue
        // A checkpoint or a trimmed copy only stands for other messages.
        if (event.seq < end && !removals.replaced.has(event.seq)) this.add(part, event)
        yield
      }
    }
  }

  /** @param {Part} part @param {SessionEvent} event */
  add(part, event) {
    const message = loggedMessageOf(event)
    if (!message) return
    const { text, calls, callId = '' } = message
    const { seq, time, type } = event
    const author = type === 'user/message' ? senderOf(part.log, event).author : 'agent'
    const written = author === 'user' ? 'user' : 'system'
    const role = type === 'user/message' ? written : type === 'tool/result' ? 'tool' : 'assistant'
    const call = this.openCalls.get(callId)
    this.openCalls.delete(callId)
    /** @type {Entry} */
    const entry = {
      id: part.firstId + seq,
      part,
      seq,
      position: this.entries.length,
      time,
      role,
      author,
      text,
      call,
      results: [],
    }
    let start = 0
    for (const made of calls) {
      start = Math.max(start, text.indexOf(made.text, start))
      this.openCalls.set(made.id, { ...made, reply: entry, start })
    }
    if (call?.name === TOOL_NAME || !(call || text.trim())) return
    // The outline gives a call the id of its result, so an empty result must be readable too.
    entry.text ||= '(no output)'
    call?.reply.results.push(entry)
    for (const topic of call && (call.isChange || call.command !== null) ? topicsOf(call) : []) {
      if (!this.byTopic.has(topic)) this.byTopic.set(topic, [])
      this.byTopic.get(topic)?.push(entry)
    }
    this.entries.push(entry)
    this.byId.set(entry.id, entry)
  }

  /** @param {number} id also that of a call or a trimmed copy @returns {Entry | null} never one that was withdrawn */
  find(id) {
    const part = this.parts.find(({ firstId }) => firstId === firstIdIn(id))
    const entry = part && this.byId.get(part.firstId + part.removals.idOf(messageSeqOf(part.log, id - part.firstId)))
    return entry && !this.isWithdrawn(entry) ? entry : null
  }

  /** An id inside a range of the outline need not be a message's. @param {number} id @returns {Entry | null} the first from there on */
  nearest(id) {
    return this.entries.find((entry) => entry.id >= id && entry.part.firstId === firstIdIn(id)) ?? null
  }

  /** @param {number} [id] only the one that had this message @returns {string[]} the ids of the sources that are gone */
  deletedSources(id) {
    const deleted = this.sources.filter(({ log, firstId }) => !log && (id === undefined || firstId === firstIdIn(id)))
    return deleted.map((source) => source.id)
  }

  /** @param {Entry} entry */
  isWithdrawn({ part, seq }) {
    return part.removals.isWithdrawn(seq)
  }

  /** No message of a source was ever in this session's context. @param {Entry} entry */
  isPutAway(entry) {
    return (entry.part !== this.own || this.own.removals.removed.has(entry.seq)) && !this.isWithdrawn(entry)
  }

  /** @param {Entry} entry @returns {string} what the context still holds of a trimmed result */
  keptOf({ part, seq }) {
    const copy = part === this.own ? part.removals.trimmedCopyOf(seq) : null
    return copy === null ? '' : resultTextAt(this.log, copy)
  }

  /** @param {Entry} entry @returns {MadeCall | null} the call that a result answers */
  callOf({ call }) {
    return call && !this.isWithdrawn(call.reply) ? call : null
  }

  /** @param {import('./search.mjs').Hit} hit @returns {Entry[]} the result that it is in, or those of the calls that it shows */
  resultsAt({ entry, start, end }) {
    if (entry.role === 'tool') return [entry]
    const results = entry.results.filter(
      ({ call }) => call && call.start < end && start < call.start + call.text.length,
    )
    return results.filter((result) => !this.isWithdrawn(result))
  }

  /**
   * The last call that changed this result's file, or ran its command again.
   * @param {Entry} result
   * @returns {{entry: Entry, kind: 'file' | 'command'} | null}
   */
  laterThan(result) {
    const call = this.callOf(result)
    /** @param {Entry} each */
    const stands = (each) => each.position > result.position && !this.isWithdrawn(each) && this.callOf(each)
    const lasts = call ? topicsOf(call).flatMap((topic) => this.byTopic.get(topic)?.findLast(stands) ?? []) : []
    const entry = lasts.sort((a, b) => a.position - b.position).at(-1)
    return entry ? { entry, kind: call?.command === null ? 'file' : 'command' } : null
  }

  /** @param {number} [endSeq] only by the compaction that ended there @returns {Entry[]} oldest first */
  putAway(endSeq) {
    const entries = this.entries.filter((entry) => this.isPutAway(entry))
    if (endSeq === undefined) return entries
    const start = startOfCompaction(this.log, endSeq)
    const { removals } = this.own
    const replaced = [...removals.replaced].flatMap(([by, seqs]) => (by >= start && by <= endSeq ? seqs : []))
    const ids = new Set(replaced.map((seq) => removals.idOf(seq)))
    return entries.filter(({ id }) => ids.has(id))
  }
}

// A session's messages as plain text, and which of them compactions have put away.
import { loggedMessageOf, resultTextAt, TOOL_NAME } from '../dsh/logged-message.mjs'
import { messageSeqOf, startOfCompaction } from '../dsh/recall-facts.mjs'
import { Removals } from '../dsh/removals.mjs'

/**
 * `id` is the event's seq, and `position` counts messages. A result has its `call`, which the reply `callerId` made.
 * @typedef {object} Entry
 * @property {number} id
 * @property {number} position
 * @property {number} time
 * @property {string} role
 * @property {string} source
 * @property {string} text
 * @property {string[]} files those that it, or its call, names
 * @property {string} [call]
 * @property {number} [callerId]
 */

export class Archive {
  /** @param {Log} log */
  constructor(log) {
    this.log = log
    this.removals = new Removals()
    /** Oldest first. Those still in the context are here too, since they can overrule an earlier one. @type {Entry[]} */
    this.entries = []
    /** @type {Map<number, Entry>} */
    this.byId = new Map()
    /** @type {Map<string, import('../dsh/logged-message.mjs').Call & {callerId: number}>} */
    this.openCalls = new Map()
    /** For each file, the replies that changed it. @type {Map<string, number[]>} */
    this.changes = new Map()
  }

  /** Reads the events that have come since the last call. @returns {import('./slices.mjs').Work<void>} */
  *update() {
    const { log, removals } = this
    while (removals.seq < log.seq) {
      const event = removals.readNext(log)
      if (!event.surfaceOp) continue
      // A checkpoint or a trimmed copy only stands for other messages.
      if (!removals.replaced.has(event.seq)) this.add(event)
      yield
    }
  }

  /** @param {SessionEvent} event */
  add(event) {
    const message = loggedMessageOf(event)
    if (!message) return
    const { role, source, text, calls, callId = '' } = message
    const id = event.seq
    const call = this.openCalls.get(callId)
    this.openCalls.delete(callId)
    for (const made of calls) {
      this.openCalls.set(made.id, { ...made, callerId: id })
      if (made.file && made.changesFile) this.changes.set(made.file, [...(this.changes.get(made.file) ?? []), id])
    }
    if (!text.trim() || call?.name === TOOL_NAME) return
    const files = (call ? [call] : calls).flatMap(({ file }) => file ?? [])
    const position = this.entries.length
    const entry = {
      id,
      position,
      time: event.time,
      role,
      source,
      text,
      files,
      call: call?.label,
      callerId: call?.callerId,
    }
    this.entries.push(entry)
    this.byId.set(id, entry)
  }

  /** @param {number} id also that of a call or a trimmed copy @returns {Entry | null} never one that was withdrawn */
  find(id) {
    const entry = this.byId.get(this.removals.idOf(messageSeqOf(this.log, id)))
    return entry && !this.isWithdrawn(entry) ? entry : null
  }

  /** @param {Entry} entry */
  isWithdrawn({ id }) {
    return this.removals.isWithdrawn(id)
  }

  /** @param {Entry} entry */
  isPutAway(entry) {
    return this.removals.removed.has(entry.id) && !this.isWithdrawn(entry)
  }

  /** @param {Entry} entry @returns {string} what the context still holds of a trimmed result */
  keptOf({ id }) {
    const copy = this.removals.trimmedCopyOf(id)
    return copy === null ? '' : resultTextAt(this.log, copy)
  }

  /** @param {Entry} entry @returns {string | null} the call that a result answers */
  callOf({ call, callerId = -1 }) {
    return call && !this.removals.isWithdrawn(callerId) ? call : null
  }

  /** @param {Entry} entry @returns {Entry | null} the last of the later replies that changed a file that it names */
  lastChangeAfter({ id, files }) {
    const ids = files.flatMap((file) => this.changes.get(file)?.findLast((each) => each > id && this.find(each)) ?? [])
    return this.byId.get(Math.max(...ids)) ?? null
  }

  /** @param {number} [endSeq] only by the compaction that ended there @returns {Entry[]} oldest first */
  putAway(endSeq) {
    const entries = this.entries.filter((entry) => this.isPutAway(entry))
    if (endSeq === undefined) return entries
    const start = startOfCompaction(this.log, endSeq)
    const { removals } = this
    const replaced = [...removals.replaced].flatMap(([by, seqs]) => (by >= start && by <= endSeq ? seqs : []))
    const ids = new Set(replaced.map((seq) => removals.idOf(seq)))
    return entries.filter(({ id }) => ids.has(id))
  }
}

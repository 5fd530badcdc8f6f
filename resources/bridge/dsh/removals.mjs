// Follows a session's log to tell which messages have left the context, and why.
// A summary or a trim puts a message away. Any other replacement withdraws it, and it must never be shown again.

/**
 * `by` is the event that took the message's place.
 * @typedef {{kind: 'summary' | 'trim' | 'withdrawn', by: number}} Removal
 */

/** @param {SessionEvent} event @param {string} previousType @returns {Removal['kind']} */
function kindOf({ type, data }, previousType) {
  if (type === 'tool/result') return previousType === 'compaction/prune' ? 'trim' : 'withdrawn'
  const isCheckpoint = previousType === 'compaction/summary' || data.source?.kind === 'compact-checkpoint'
  return isCheckpoint ? 'summary' : 'withdrawn'
}

export class Removals {
  constructor() {
    /** The next event to read. */
    this.seq = 0
    this.previousType = ''
    /** The messages in the context, as in `session.surface.nodes`. @type {number[]} */
    this.nodes = []
    /** @type {Map<number, Removal>} */
    this.removed = new Map()
    /** For each checkpoint and trimmed copy, the messages that it replaced. @type {Map<number, number[]>} */
    this.replaced = new Map()
  }

  /** Reads the events that have come since the last call. @param {Log} log */
  read(log) {
    while (this.seq < log.seq) this.readNext(log)
    return this
  }

  /** @param {Log} log */
  readNext(log) {
    const event = log.eventAt(this.seq)
    this.observe(event)
    return event
  }

  /** @param {SessionEvent} event the next one @returns {number[]} the messages that it replaced */
  observe(event) {
    const { previousType, nodes } = this
    const operation = /** @type {any} */ (event.surfaceOp)
    this.seq = event.seq + 1
    this.previousType = event.type
    if (operation === 'append') nodes.push(event.seq)
    if (operation?.op !== 'replace') return []
    const first = nodes.indexOf(operation.startSeq ?? operation.start)
    const last = nodes.indexOf(operation.endSeq ?? operation.end, first)
    const seqs = nodes.splice(first, last - first + 1, event.seq)
    const removal = { kind: kindOf(event, previousType), by: event.seq }
    if (removal.kind !== 'withdrawn') this.replaced.set(event.seq, seqs)
    // To withdraw a checkpoint or a trimmed copy is to withdraw all that it stands for.
    const pending = [...seqs]
    for (const seq of pending) {
      this.removed.set(seq, removal)
      if (removal.kind === 'withdrawn') for (const earlier of this.replaced.get(seq) ?? []) pending.push(earlier)
    }
    return seqs
  }

  /** @param {number} seq */
  isWithdrawn(seq) {
    return this.removed.get(seq)?.kind === 'withdrawn'
  }

  /** Whether a shorter text has taken this result's place. @param {number} seq */
  isTrimmed(seq) {
    return this.removed.get(seq)?.kind === 'trim'
  }

  /** A message's id. For a trimmed copy it is the seq of the whole result. @param {number} seq @returns {number} */
  idOf(seq) {
    const source = this.replaced.get(seq)?.[0]
    return source !== undefined && this.isTrimmed(source) ? this.idOf(source) : seq
  }

  /** The trimmed copy of this result that the context still holds. @param {number} id @returns {number | null} */
  trimmedCopyOf(id) {
    let seq = id
    for (let removal = this.removed.get(seq); removal; removal = this.removed.get(seq)) {
      if (removal.kind !== 'trim') return null
      seq = removal.by
    }
    return seq === id ? null : seq
  }
}

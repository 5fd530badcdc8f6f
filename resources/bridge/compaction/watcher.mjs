// Records the compactions that DSH, another plugin or another bridge makes.
import { readCompaction, sizesAround } from '../dsh/log.mjs'
import { recordOf } from './record.mjs'

export class Watcher {
  /** @param {import('./reading.mjs').Watched} session @param {(record: LiveRecord) => void} onRecord */
  constructor({ agent, usage }, onRecord) {
    this.agent = agent
    this.usage = usage
    this.onRecord = onRecord
    /** @type {{firstSeq: number, startedAt: number, before: number | null} | null} */
    this.watched = null
    /** Only a transaction blocks the session. A trim is over as soon as it is logged. */
    this.isOpen = false
  }

  /** At a trim or the start of a transaction. DSH's own trims and the summary that follows them are one compaction. @param {number} seq @param {boolean} opens */
  begin(seq, opens) {
    this.watched ??= { firstSeq: seq, startedAt: Date.now(), before: this.usage.measure() }
    this.isOpen ||= opens
  }

  end() {
    const { agent, usage, watched } = this
    this.watched = null
    this.isOpen = false
    const logged = watched && readCompaction(agent.session, watched.firstSeq)
    if (!logged || logged.open) return
    const after = logged.error === null ? usage.measure() : null
    this.onRecord(recordOf(agent.id, logged, { before_tokens: watched.before, after_tokens: after }))
  }
}

/** For a compaction that no bridge saw. @param {Agent} agent @param {LoggedCompaction} logged */
export function rebuiltRecordOf(agent, logged) {
  const { before, after } = sizesAround(agent.session, logged)
  return recordOf(agent.id, logged, { before_tokens: before, after_tokens: after, estimated: true })
}

// One session's uncommitted summaries: the one that is ready, and the one that is being written.
import { failureOf, isRateLimit } from '../dsh/failures.mjs'
import { withdrawsUpTo } from '../dsh/log.mjs'
import { cancel, codedError } from './deadline.mjs'
import { Draft, lastCoveredOf, settingsOf } from './draft.mjs'
import { Spending } from './spending.mjs'

/** A summary that found its provider busy may be begun this often before one compaction. */
const TRIES_WHILE_BUSY = 3
const MOST_SKIPPED = 15
const MAX_ERROR_LENGTH = 600

/** @typedef {Pick<import('../bridge.mjs').Bridge, 'history' | 'traffic' | 'storedDrafts'>} World */

export class Drafts {
  /** @param {World} world @param {Agent} agent @param {() => void} onChange */
  constructor(world, agent, onChange) {
    this.world = world
    this.agent = agent
    this.onChange = onChange
    /** @type {Draft | null} */
    this.ready = null
    /** @type {Draft | null} */
    this.writing = null
    /** Tells the user why their draft has gone. @type {{at: number, origin: DraftOrigin, reason: string} | null} */
    this.dropped = null
    /** Why the latest background summary came to nothing. @type {(import('../dsh/failures.mjs').Failure & {summariser: string | null, at: number}) | null} */
    this.problem = null
    this.settings = ''
    /** The background summaries begun since the last compaction. */
    this.tries = 0
    /** The compactions in a row whose background summary came to nothing, and how many more will go without one. */
    this.backOff = { misses: 0, skips: 0 }
  }

  /** Takes up the summary that the user edited before DSH or the bridge last stopped. */
  restore() {
    const { id, session } = this.agent
    const stored = this.world.storedDrafts.read(id)
    if (!stored) return
    this.ready = Object.assign(new Draft('edited', stored.up_to, stored.focus), { summary: stored.summary })
    for (let seq = stored.up_to + 1; seq < session.seq; seq += 1) this.observe(session.eventAt(seq))
  }

  hasAny() {
    return Boolean(this.ready ?? this.writing ?? this.problem)
  }

  /** What another plugin withdraws must not come back in a summary. @param {SessionEvent} event */
  observe(event) {
    for (const draft of [this.ready, this.writing])
      if (draft && withdrawsUpTo(this.agent.session, event, draft.upTo)) this.drop(draft, 'changed')
  }

  /** The only way by which a draft goes. @param {Draft | null} draft @param {'changed' | 'failed' | 'used' | null} reason null if the user knows already */
  drop(draft, reason) {
    if (!draft || (draft !== this.ready && draft !== this.writing)) return
    const wasReady = draft === this.ready
    this[wasReady ? 'ready' : 'writing'] = null
    cancel(draft.abort)
    if (wasReady && draft.holdsEdit) this.world.storedDrafts.remove(this.agent.id)
    const { summariser, attempts, usage } = draft.spending
    if (reason !== 'used' && !draft.isClaimed) {
      if (attempts > 0) this.world.history.addUnused({ session_id: this.agent.id, summariser, attempts, usage })
      if (reason && draft.origin !== 'ahead') this.dropped = { at: Date.now(), origin: draft.origin, reason }
    }
    this.onChange()
  }

  /** At the user's wish. */
  discard() {
    this.drop(this.writing, null)
    this.drop(this.ready, null)
    this.dropped = null
    this.onChange()
  }

  /** @param {Draft} draft @param {Draft | null} source whose cost it takes over @throws if it cannot be stored, and then changes nothing */
  putEdited(draft, source) {
    const { upTo: up_to, focus, summary } = draft
    if (summary) this.world.storedDrafts.write(this.agent.id, { up_to, focus, summary })
    if (source) Object.assign(draft, { spending: source.spending, durationMs: source.durationMs })
    this.drop(this.writing, null)
    // The file of an earlier edit has just been replaced, and must not be removed with it.
    if (this.ready !== source && !this.ready?.holdsEdit) this.drop(this.ready, null)
    this.ready = draft
    this.dropped = null
    this.onChange()
  }

  /**
   * The ready one stays until this one is finished.
   * @param {import('./reading.mjs').Reading} reading
   * @param {'ahead' | 'asked'} origin
   * @param {{focus: string, timeoutMs?: number, isClaimed?: boolean, keepsEdit?: boolean, givesWay?: boolean}} wish
   */
  write(reading, origin, { focus, timeoutMs, isClaimed = false, keepsEdit = true, givesWay = true }) {
    const draft = Object.assign(new Draft(origin, lastCoveredOf(reading.nodes), focus), { isClaimed })
    const edited = (keepsEdit && this.ready?.editedText()) || ''
    this.drop(this.writing, null)
    this.writing = draft
    draft.write(this.agent, reading, {
      timeoutMs: timeoutMs ?? reading.plan.policy.guard.compaction_timeout_ms,
      edited,
    })
    draft.settled = draft.settled.then(() => this.settle(draft))
    if (givesWay) this.world.traffic.add(draft)
    if (origin === 'ahead') this.tries += 1
    else this.dropped = null
    this.onChange()
    return draft
  }

  /** @param {Draft} draft */
  settle(draft) {
    if (draft !== this.writing) return
    if (!draft.summary) {
      if (draft.origin === 'ahead') this.note(draft, draft.error)
      // A failed rewrite loses nothing while the draft that it was to replace is still there.
      return this.drop(draft, this.ready ? null : 'failed')
    }
    // The user's edit goes only once the compaction that took it in has been committed.
    if (!draft.isClaimed) {
      if (draft.holdsEdit && this.ready) this.ready.holdsEdit = false
      this.drop(this.ready, null)
      Object.assign(this, { ready: draft, writing: null })
    }
    this.problem = null
    this.onChange()
  }

  /** @param {Draft} draft @param {unknown} error */
  note(draft, error) {
    this.problem = { ...failureOf(error), summariser: draft.spending.summariser, at: Date.now() }
  }

  /** Drops a background summary that is no longer wanted, or was written under other settings. @param {Policy} policy @param {boolean} isWanted */
  follow(policy, isWanted) {
    const settings = settingsOf(policy)
    if (isWanted && settings === this.settings) return
    this.settings = settings
    for (const draft of [this.ready, this.writing]) if (draft?.origin === 'ahead') this.drop(draft, null)
    if (this.problem) this.onChange()
    Object.assign(this, { problem: null, tries: 0, backOff: { misses: 0, skips: 0 } })
  }

  /** Whether a background summary may begin. @param {number} tokens the session's size @param {boolean} isIdle */
  wantsAnother(tokens, isIdle) {
    const { ready, problem, tries } = this
    if (this.writing || this.backOff.skips > 0) return false
    // The outline covers what has come since a summary, so one is only replaced when the session has doubled.
    if (ready) return !ready.holdsEdit && problem === null && tokens >= ready.sessionTokens * 2
    const wasBusy = problem !== null && (problem.code === 'GAVE_WAY' || isRateLimit(problem))
    return tries === 0 || (wasBusy && isIdle && tries < TRIES_WHILE_BUSY)
  }

  /** An automatic compaction waits for no summary. */
  cancelLate() {
    const { writing } = this
    if (!writing) return
    if (!this.ready) this.note(writing, codedError('LATE', 'the summary was not ready when the session was compacted'))
    this.drop(writing, 'changed')
  }

  /** After a checkpoint. Each further miss doubles the number of compactions that go without a summary. @param {Draft | null} used */
  afterCheckpoint(used) {
    const { misses, skips } = this.backOff
    // A summary that was written and then dropped, as after another plugin's withdrawal, is a miss too.
    if (used) this.backOff = { misses: 0, skips: 0 }
    else if (this.tries > 0) this.backOff = { misses: misses + 1, skips: Math.min(2 ** misses - 1, MOST_SKIPPED) }
    else this.backOff = { misses, skips: Math.max(0, skips - 1) }
    this.tries = 0
    // What has been cut from the user's text has no other copy. Its cost is on this compaction's record.
    if (used?.origin === 'edited' && used.wasShortened) Object.assign(used, { spending: new Spending(), durationMs: 0 })
    else this.drop(used, 'used')
    this.drop(this.writing, 'changed')
    // An edit that this compaction has not used whole stays for the next one.
    if (!this.ready?.holdsEdit || (used?.isClaimed && used.holdsEdit)) this.drop(this.ready, used ? null : 'changed')
  }

  describe() {
    const { problem } = this
    const current = this.writing?.isClaimed ? this.ready : (this.writing ?? this.ready)
    return {
      ahead: current?.state ?? null,
      draft_origin: current?.origin ?? null,
      draft_dropped: this.dropped,
      summary_problem: problem && {
        error: problem.code,
        error_status: problem.status,
        error_text: problem.message.slice(0, MAX_ERROR_LENGTH),
        summariser: problem.summariser,
        at: problem.at,
      },
    }
  }

  /** An edited summary stays stored, and a compaction that has begun keeps its own. */
  close() {
    if (!this.writing?.isClaimed) this.drop(this.writing, null)
    if (!this.ready?.holdsEdit) this.drop(this.ready, null)
  }
}

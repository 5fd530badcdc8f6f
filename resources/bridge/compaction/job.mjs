// One step of a compaction: DSH carries it out, and the job returns its record.
import { readCompaction } from '../dsh/log.mjs'
import { cancel, codedError } from './deadline.mjs'
import { recordOf } from './record.mjs'

/**
 * @typedef {object} Order
 * @property {Cause} cause
 * @property {import('./decision.mjs').Goal} goal
 * @property {string} [focus]
 * @property {boolean} [model] false leaves out every summary but the user's own
 * @property {import('./draft.mjs').Draft} [correction] takes the place of the committed summary
 * @property {number} [timeoutMs] for a summary that has to be written first
 *
 * @typedef {object} Result
 * @property {LiveRecord | null} record null if nothing happened to the session
 * @property {string} [reason] why there was nothing to do
 * @property {unknown} [value] what DSH's engine returned
 * @property {any} [error] what DSH's engine threw
 */

export class Job {
  /** @param {import('./reading.mjs').Watched} session @param {Cause} cause @param {AbortSignal} [signal] */
  constructor({ agent, usage }, cause, signal) {
    this.agent = agent
    this.usage = usage
    this.cause = cause
    this.startedAt = Date.now()
    this.abort = new AbortController()
    this.signal = AbortSignal.any([this.abort.signal, signal ?? this.abort.signal])
    /** Aborted once the compaction is to go on without a summary. It is null where DSH writes the checkpoint. @type {AbortController | null} */
    this.patience = null
    /** The summary that it has used, or has paid for. @type {import('./draft.mjs').Draft | null} */
    this.draft = null
    /** What the log cannot tell. @type {Partial<LiveRecord>} */
    this.known = {}
    /** Why it failed, where the bridge knows better than DSH's words. @type {unknown} */
    this.failure = undefined
  }

  cancel() {
    cancel(this.abort)
  }

  /** The transaction stays open, so a message that waits cannot get in first. @returns {boolean} whether this job can */
  goOnWithoutSummary() {
    if (this.patience) cancel(this.patience)
    return this.patience !== null
  }

  /** @param {() => Promise<unknown>} work @returns {Promise<Result>} never rejects */
  async run(work) {
    const { agent, usage } = this
    const firstSeq = agent.session.seq
    const before = usage.measure()
    const ending = await work().then(
      (value) => ({ value }),
      (error) => ({ error }),
    )
    const logged = readCompaction(agent.session, firstSeq)
    if (!logged || logged.open) return { ...ending, record: null }
    const ok = logged.error === null
    const draft = ok || this.draft?.isClaimed ? this.draft : null
    const { attempts, usage: spent, summariser } = draft?.spending ?? {}
    const known = {
      cause: this.cause,
      before_tokens: before,
      after_tokens: ok ? usage.measure() : null,
      ...(this.patience && { attempts: 0 }),
      ...(ok && this.known),
      ...(attempts && { attempts, usage: spent, summariser }),
      ...(draft?.durationMs && !draft.isClaimed && { ahead: true, duration_ms: draft.durationMs }),
    }
    const failure = this.signal.aborted ? codedError('CANCELLED', 'cancelled') : this.failure
    return { ...ending, record: recordOf(agent.id, logged, known, failure) }
  }
}

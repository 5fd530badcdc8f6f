// One compaction: it is given a decision, has DSH carry it out, and returns the record.
import { NO_MODEL, readCompaction } from '../dsh/log.mjs'
import { cancel, codedError, untilAborted, withDeadline } from './deadline.mjs'
import { recordOf } from './record.mjs'
import { tokensOf } from './span.mjs'
import { Spending } from './spending.mjs'

/**
 * @typedef {import('./situation.mjs').Situation} Situation
 * @typedef {import('./draft.mjs').Draft} Draft
 *
 * @typedef {object} Order
 * @property {Cause} cause
 * @property {number} timeoutMs
 * @property {string} [focus]
 * @property {boolean} [model] false makes a digest
 * @property {boolean} [isPatient] the last summariser has no deadline while its text still arrives
 * @property {boolean} [isUnchecked] any text is taken for a summary, as DSH takes it
 *
 * @typedef {object} Result
 * @property {LiveRecord | null} record null if nothing happened to the session
 * @property {string} [reason] why there was nothing to do
 * @property {unknown} [value] what DSH's engine returned
 * @property {any} [error] what DSH's engine threw
 */

export class Job {
  /** @param {import('./situation.mjs').Watched} session @param {Order} order @param {Occasion} occasion */
  constructor({ agent, usage }, order, occasion) {
    this.agent = agent
    this.usage = usage
    this.order = order
    this.occasion = occasion
    this.startedAt = Date.now()
    this.abort = new AbortController()
    this.signal = AbortSignal.any([this.abort.signal, occasion.signal ?? this.abort.signal])
    /** Aborted once the user has chosen to go on without a model. */
    this.model = new AbortController()
    if (order.model === false) this.goOnWithoutModel()
    /** DSH or another engine makes it whole, so the bridge cannot supply a digest. */
    this.isForeign = false
    this.spending = new Spending()
    /** The draft that it waits for or has used. @type {Draft | undefined} */
    this.draft = undefined
    /** What the log cannot tell. @type {Partial<LiveRecord>} */
    this.known = {}
    /** Why it failed, where the bridge knows better than DSH's words. @type {unknown} */
    this.failure = undefined
  }

  cancel() {
    cancel(this.abort)
  }

  /** The transaction stays open and gets a digest, so a message that waits cannot get in first. */
  goOnWithoutModel() {
    cancel(this.model)
  }

  /** @param {Situation} situation @param {import('./decision.mjs').Decision} decision @returns {Promise<Result>} never rejects */
  async run(situation, decision) {
    if (decision.action === 'nothing') return { record: null, reason: decision.reason }
    const { surface, engine, trimmer } = situation
    /** @type {import('../dsh/session-engine.mjs').Supplier} */
    const supply = (input, signal) =>
      this.supply(situation, input, AbortSignal.any([this.signal, signal ?? this.signal]))
    /** @param {number} cut */
    const noteKept = (cut) =>
      Object.assign(this.known, {
        kept_nodes: surface.nodes.length - cut,
        kept_tokens: Math.round(tokensOf(surface.nodes.slice(cut))),
      })
    return this.record(async () => {
      if (decision.action === 'as_dsh') return engine.compactAsDsh(this.occasion, supply)
      if (decision.action === 'trim') {
        noteKept(surface.nodes.findLastIndex((node) => decision.nodes.includes(node)) + 1)
        trimmer.trim(decision.nodes.filter(situation.trimmable))
        return null
      }
      const span = surface.nodes.slice(0, decision.cut)
      this.draft = situation.drafts.find((draft) => draft === decision.draft)
      noteKept(decision.cut).summarised_tokens = Math.round(tokensOf(span))
      return engine.replace(this.occasion, span, supply)
    })
  }

  /** For a compaction that DSH or another engine makes whole. @param {(signal: AbortSignal) => Promise<unknown>} compact */
  runForeign(compact) {
    this.isForeign = true
    return this.record(() =>
      withDeadline(this.signal, this.order.timeoutMs, (signal) =>
        compact(signal).finally(() => {
          this.failure = signal.reason
        }),
      ),
    )
  }

  /** @param {() => Promise<unknown>} work @returns {Promise<Result>} */
  async record(work) {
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
    const draft = ok ? this.draft : undefined
    const { attempts, usage: spent, summariser } = draft?.spending ?? this.spending
    const known = {
      cause: this.order.cause,
      before_tokens: before,
      after_tokens: ok ? usage.measure() : null,
      ...(ok && this.known),
      ...(attempts > 0 && { attempts, usage: spent, summariser }),
      ...(draft && { ahead: true, duration_ms: draft.durationMs }),
    }
    const failure = this.signal.aborted ? codedError('CANCELLED', 'cancelled') : this.failure
    return { ...ending, record: recordOf(agent.id, logged, known, failure) }
  }

  /** Called by DSH, inside its transaction. @param {Situation} before @param {SummaryInput} input @param {AbortSignal} signal @returns {Promise<Checkpoint>} */
  async supply(before, input, signal) {
    const last = input.messages.at(-1)?.id
    const cut = before.surface.nodes.findIndex(({ message }) => message?.id === last) + 1
    this.failure = undefined
    try {
      const summary = await this.summarise(before, cut, input, AbortSignal.any([signal, this.model.signal]))
      this.known.method = summary.method
      return { ...summary, texts: [summary.text, ...before.recordsAfter(cut, summary.text)] }
    } catch (error) {
      if (signal.aborted || !this.model.signal.aborted) {
        this.failure = signal.aborted ? codedError('CANCELLED', 'cancelled') : error
        throw error
      }
      this.draft = undefined
      this.known.method = 'digest'
      return { texts: before.digestAt(cut), method: 'digest', model: NO_MODEL.digest, usage: null, call: null }
    }
  }

  /** @param {Situation} situation @param {number} cut @param {SummaryInput} input @param {AbortSignal} signal */
  async summarise(situation, cut, input, signal) {
    const { draft, spending } = this
    const { focus = '', timeoutMs, isPatient, isUnchecked } = this.order
    // A draft has a deadline of its own, but the job's may be shorter.
    if (draft && !draft.summary) await withDeadline(signal, timeoutMs, (limit) => untilAborted(draft.settled, limit))
    if (draft?.summary) return draft.summary
    this.draft = undefined
    signal.throwIfAborted()
    const left = isPatient ? timeoutMs : timeoutMs - (Date.now() - this.startedAt)
    return situation.summarise(cut, { focus, spending, signal, timeoutMs: left, isPatient, isUnchecked }, input)
  }
}

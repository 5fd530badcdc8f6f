// One compaction, from its cause to its record:
// choose the span → trim, if that is enough → summarise → check → add the user's words → DSH commits → record.

import { digestOf, recordsOf } from '../checkpoint/checkpoint.mjs'
import { DIGEST, readCompaction } from '../dsh/log.mjs'
import { SessionEngine } from '../dsh/session-engine.mjs'
import { cancel, codedError, setDeadline, untilAborted } from './deadline.mjs'
import { recordOf } from './record.mjs'
import { tokensOf } from './span.mjs'
import { Spending } from './spending.mjs'
import { writeSummary } from './summary-writer.mjs'

/** @typedef {import('./decision.mjs').Situation} Situation @typedef {import('./decision.mjs').Decision} Decision */

export class CompactionJob {
  /**
   * @param {import('./compactor.mjs').Compactor} compactor
   * @param {{cause?: Cause, focus?: string, model?: boolean}} options no cause: DSH runs it, and the job only watches
   */
  constructor(compactor, { cause, focus = '', model = true }, firstSeq = compactor.tracker.agent.session.seq) {
    this.compactor = compactor
    this.tracker = compactor.tracker
    this.cause = cause
    this.focus = focus
    this.usesModel = model
    this.firstSeq = firstSeq
    this.startedAt = Date.now()
    this.before = this.tracker.usage.measure()
    this.abort = new AbortController()
    this.spending = new Spending()
    /** @type {import('./draft.mjs').Draft | null} */
    this.draft = null
    /** What the log cannot tell. @type {Partial<LiveRecord>} */
    this.known = {}
    /** Why it failed, where the bridge knows better than DSH's words. @type {unknown} */
    this.error = undefined
    /** Why there was nothing to do. @type {string | undefined} */
    this.reason = undefined
    /** @type {LiveRecord | null} */
    this.record = null
  }

  cancel() {
    cancel(this.abort)
  }

  /**
   * @template T
   * @param {AbortSignal | undefined} callerSignal
   * @param {number} timeoutMs
   * @param {(signal: AbortSignal) => Promise<T>} work
   */
  async within(callerSignal, timeoutMs, work) {
    const lift = setDeadline(this.abort, timeoutMs)
    try {
      return await work(callerSignal ? AbortSignal.any([callerSignal, this.abort.signal]) : this.abort.signal)
    } finally {
      lift()
      if (callerSignal?.aborted) this.error = codedError('CANCELLED', 'cancelled')
      else if (this.abort.signal.aborted) this.error = this.abort.signal.reason
    }
  }

  /**
   * @param {ControlledPlan} plan
   * @param {Occasion} occasion
   * @param {(situation: Situation) => Decision} decide
   * @returns {Promise<object | null>} DSH's result
   */
  run(plan, occasion, decide, timeoutMs = plan.policy.guard.compaction_timeout_ms) {
    const { compactor, tracker } = this
    const engine = new SessionEngine(tracker.agent, plan.control)
    const chosen = tracker.bridge.faults.attempt(
      'span',
      () => {
        const situation = compactor.situationFor(plan)
        const draft = this.focus || !this.usesModel ? null : situation.draft
        return { surface: situation.surface, decision: decide({ ...situation, draft }) }
      },
      tracker.agent.id,
    )
    return this.within(occasion.signal, timeoutMs, async (signal) => {
      // A fault in the bridge leaves the compaction to DSH, at the same trigger.
      if (!chosen && (this.focus || !this.usesModel)) throw new Error('the session could not be measured')
      if (!chosen) return engine.compactAsDsh({ ...occasion, signal })
      const { surface, decision } = chosen
      /** @type {import('../dsh/session-engine.mjs').Supplier} */
      const supply = (input, dshSignal) =>
        this.supply(plan, surface, input, AbortSignal.any([signal, dshSignal ?? signal]))
      switch (decision.action) {
        case 'nothing':
          this.reason = decision.reason
          return null
        case 'as_dsh':
          return engine.compactAsDsh(occasion, supply)
        case 'trim':
          this.noteKept(surface.nodes.slice(decision.nodes.length))
          compactor.trimmerFor(plan).trim(decision.nodes)
          return null
        default:
          this.draft = decision.usesDraft ? compactor.ahead.draft : null
          this.noteKept(surface.nodes.slice(decision.cut))
          this.known.summarised_tokens = Math.round(tokensOf(surface.nodes.slice(0, decision.cut)))
          return engine.replace(occasion, surface.nodes.slice(0, decision.cut), supply)
      }
    })
  }

  /** @param {SurfaceNode[]} nodes */
  noteKept(nodes) {
    this.known.kept_nodes = nodes.length
    this.known.kept_tokens = Math.round(tokensOf(nodes))
  }

  /**
   * Called by DSH, inside its transaction.
   * @param {ControlledPlan} plan
   * @param {Surface} surface
   * @param {SummaryInput} input
   * @param {AbortSignal} signal
   * @returns {Promise<Checkpoint>}
   */
  async supply(plan, surface, input, signal) {
    const last = input.messages.at(-1)?.id
    const span = this.compactor.spanFor(
      plan,
      surface,
      surface.nodes.findIndex(({ message }) => message?.id === last) + 1,
    )
    try {
      this.error = undefined
      const summary = this.usesModel ? await this.summarise(plan, surface, input, signal) : null
      /** @type {Checkpoint} */
      const checkpoint = summary
        ? { ...summary, texts: [summary.text, ...recordsOf(span)] }
        : { texts: digestOf(span), method: 'digest', model: DIGEST, usage: null, call: null }
      this.known.method = checkpoint.method
      return checkpoint
    } catch (error) {
      this.error = signal.aborted ? codedError('CANCELLED', 'cancelled') : error
      throw error
    }
  }

  /** @param {ControlledPlan} plan @param {Surface} surface @param {SummaryInput} input @param {AbortSignal} signal */
  async summarise(plan, surface, input, signal) {
    const { draft, compactor, focus, spending } = this
    if (draft && draft.input.messages.at(-1)?.id === input.messages.at(-1)?.id) {
      await untilAborted(draft.settled, signal)
      if (draft.summary) return draft.summary
    }
    this.draft = null
    compactor.ahead.drop()
    return writeSummary({ ...compactor.assignmentFor(plan, surface), focus, spending, signal }, input)
  }

  /** @returns {LiveRecord | null} null if nothing happened to the session */
  finish() {
    const { agent, usage } = this.tracker
    const logged = readCompaction(agent.session, this.firstSeq)
    if (!logged || logged.open) return null
    const ok = logged.error === null
    const { attempts, usage: spent, summariser } = ok && this.draft ? this.draft.spending : this.spending
    const known = {
      cause: this.cause,
      before_tokens: this.before,
      after_tokens: ok ? usage.measure() : null,
      ...(ok && this.known),
      ...(attempts > 0 && { attempts, usage: spent, summariser }),
      ...(ok && this.draft && { ahead: true, duration_ms: this.draft.durationMs }),
    }
    this.record = recordOf(agent.id, logged, known, this.error)
    return this.record
  }
}

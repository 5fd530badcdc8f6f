// One session's compactions: when a job starts, that there is one at a time, and what follows from its result.

import { readSurface } from '../dsh/surface.mjs'
import { Trimmer } from '../dsh/trim.mjs'
import { keyOf } from '../models.mjs'
import { Ahead } from './ahead.mjs'
import { Breaker } from './breaker.mjs'
import { atTrigger, onOverflow, onRequest } from './decision.mjs'
import { CompactionJob } from './job.mjs'

const DRIVEN = Symbol.for('compact-tray.driven')
/** Sessions with a job, shared by the two bridges of an upgrade so that only one records it. @type {WeakSet<Session>} */
const driven = Reflect.get(globalThis, DRIVEN) ?? new WeakSet()
Reflect.set(globalThis, DRIVEN, driven)
/** A compaction that leaves this share of the trigger would be needed again within a few steps. */
const INEFFECTIVE_SHARE = 0.9

export class Compactor {
  /** @param {import('../sessions/tracker.mjs').Tracker} tracker */
  constructor(tracker) {
    this.tracker = tracker
    this.bridge = tracker.bridge
    this.breaker = new Breaker()
    this.ahead = new Ahead(this)
    /** @type {CompactionJob | null} */
    this.job = null
    /** @type {import('./request.mjs').Request | null} */
    this.request = null
    /** @type {LiveRecord | null} */
    this.last = null
    /** After an automatic compaction, the plan by which the next reply shows its effect. @type {Plan | null} */
    this.awaitedEffect = null
  }

  /** @param {EngineCall} call @param {Plan} anyPlan one with a `control` */
  async handle(call, anyPlan) {
    const plan = /** @type {ControlledPlan} */ (anyPlan)
    if (call.when === 'idle') {
      // DSH refuses a `/compact` at a busy time, in its own words.
      if (this.tracker.state() !== 'idle') return call.passOn()
      return this.runOnRequest(new CompactionJob(this, { cause: 'manual' }), plan, call)
    }
    if (this.job) return null
    return call.when === 'step' ? this.beforeStep(plan, call) : this.recover(plan, call)
  }

  /** @param {ControlledPlan} plan @param {Occasion} occasion */
  async beforeStep(plan, occasion) {
    const { usage, facts, agent } = this.tracker
    // After a compaction the size is an estimate, which never fires.
    if (plan.blockedBy || !plan.limits || facts.awaitsReply) return null
    const tokens = usage.measure()
    if (tokens !== null && tokens < plan.limits.trigger) {
      this.bridge.faults.attempt('ahead', () => this.ahead.review(plan, true), agent.id)
      return null
    }
    if (!this.breaker.allows(tokens ?? 0)) return null
    return this.runJob(new CompactionJob(this, { cause: 'threshold' }), plan, occasion, atTrigger)
  }

  /** Summarises all but the last step. If that fails or leaves too much, it trims what is left. @param {ControlledPlan} plan @param {Occasion} occasion */
  async recover(plan, occasion) {
    const { usage, facts } = this.tracker
    const refused = usage.measure()
    if (refused !== null) this.bridge.catalogue.noteRefusal(plan.model, refused)
    const safeTokens = Math.min(this.budgetOf(plan), facts.replyTokens ?? this.budgetOf(plan) / 2) * 0.9
    const job = new CompactionJob(this, { cause: 'overflow' })
    try {
      return await this.drive(job, () => job.run(plan, occasion, (situation) => onOverflow(situation, safeTokens)))
    } finally {
      const enough = job.record?.ok && (usage.measure() ?? 0) <= safeTokens
      if (plan.policy.safeguards && !enough && job.record?.error !== 'CANCELLED') {
        const trim = new CompactionJob(this, { cause: 'overflow' })
        await this.drive(trim, () =>
          trim.run(plan, occasion, ({ surface }) => ({ action: 'trim', nodes: surface.nodes })),
        )
      }
    }
  }

  /**
   * @param {CompactionJob} job
   * @param {ControlledPlan} plan
   * @param {Occasion} occasion
   * @param {{tail?: boolean, timeout_ms?: number}} options
   */
  runOnRequest(job, plan, occasion, { tail = true, timeout_ms } = {}) {
    // A second press would summarise the tail that the first one kept.
    const { facts } = this.tracker
    const repeats = tail && !job.focus && plan.policy.safeguards && facts.isFreshlySummarised() && !facts.refused
    /** @type {(situation: import('./decision.mjs').Situation) => import('./decision.mjs').Decision} */
    const decide = (situation) =>
      repeats ? { action: 'nothing', reason: 'just_compacted' } : onRequest(situation, tail)
    return this.runJob(job, plan, occasion, decide, timeout_ms)
  }

  /**
   * The breaker follows every job of the threshold: at a step, or between turns when the threshold was lowered.
   * @param {CompactionJob} job
   * @param {ControlledPlan} plan
   * @param {Occasion} occasion
   * @param {(situation: import('./decision.mjs').Situation) => import('./decision.mjs').Decision} decide
   * @param {number} [timeoutMs]
   */
  async runJob(job, plan, occasion, decide, timeoutMs) {
    try {
      return await this.drive(job, () => job.run(plan, occasion, decide, timeoutMs))
    } finally {
      if (job.cause === 'threshold' && job.record) {
        // Stop ends the turn, but after Cancel the turn goes on, and its next step would compact again.
        if (job.record.ok) this.awaitedEffect = plan
        else if (!occasion.signal?.aborted) this.pause('failed', job.record.error_text, plan)
        // The provider has refused the draft and the job outright, so a third try would be refused too.
        if (this.ahead.failedUnder && job.record.error === 'INVALID_REQUEST') this.breaker.earlyAt = Infinity
      }
    }
  }

  /** @template T @param {CompactionJob} job @param {() => Promise<T>} work @returns {Promise<T>} */
  async drive(job, work) {
    const { agent } = this.tracker
    this.job = job
    driven.add(agent.session)
    this.bridge.feed.touch(agent.id)
    try {
      return await work()
    } finally {
      driven.delete(agent.session)
      this.job = null
      this.bridge.faults.attempt('record', () => this.finish(job, true), agent.id)
    }
  }

  /** Follows a compaction that DSH, another plugin or another bridge runs. @param {number} firstSeq */
  watch(firstSeq) {
    this.job ??= new CompactionJob(this, {}, firstSeq)
  }

  endWatch() {
    const { job, tracker, bridge } = this
    if (!job || job.cause) return
    this.job = null
    const recorded =
      driven.has(tracker.agent.session) || bridge.history.lastRecordedSeq(tracker.agent.id) >= job.firstSeq
    this.finish(job, !recorded)
  }

  /** @param {CompactionJob} job @param {boolean} writes */
  finish(job, writes) {
    const record = job.finish()
    this.bridge.feed.touch(this.tracker.agent.id)
    if (!record) return
    this.last = record
    if (writes) this.bridge.history.add(record)
    this.bridge.feed.announce(record)
    if (record.ok) {
      if (job.cause !== 'threshold') this.breaker.reset()
      this.ahead.reset(job.draft)
    } else if (record.error !== 'CANCELLED' || job.abort.signal.aborted || this.ahead.closed) {
      this.ahead.drop() // after Stop, the next step can still use it
    }
  }

  /** At a reply. What the model saw for the first time in it, such as a paste, is not the compaction's doing. */
  checkEffect() {
    const { awaitedEffect: plan, tracker } = this
    if (!plan?.limits) return
    this.awaitedEffect = null
    const tokens = tracker.facts.replyTokens ?? tracker.usage.measure() ?? 0
    const left = tokens - tracker.facts.newlySeenTokens
    if (tokens >= plan.limits.trigger && left >= plan.limits.trigger * INEFFECTIVE_SHARE)
      this.pause('ineffective', null, plan)
    else this.breaker.reset()
  }

  /** @param {'failed' | 'ineffective'} reason @param {string | null} error @param {Plan} plan */
  pause(reason, error, plan) {
    this.breaker.trip(reason, error, { tokens: this.tracker.usage.measure() ?? 0, budget: this.budgetOf(plan) })
  }

  /** The most that a request can hold. @param {Plan} plan */
  budgetOf({ model, capacity: { window, reserve } }) {
    return Math.min((window ?? Infinity) - reserve, this.bridge.catalogue.refusedAt.get(keyOf(model)) ?? Infinity)
  }

  /** @param {ControlledPlan} plan @returns {import('./decision.mjs').Situation} */
  situationFor(plan) {
    const { agent, usage, facts } = this.tracker
    const tokens = usage.measure()
    if (tokens === null) throw new RangeError('the meter failed')
    const surface = readSurface(agent.session, tokens)
    const trimmer = this.trimmerFor(plan)
    return {
      surface,
      limits: plan.limits ?? { trigger: Infinity, tail: plan.policy.retain_tokens ?? Infinity },
      safeguards: plan.policy.safeguards,
      refused: facts.refused,
      draft: this.ahead.usableDraft(plan, surface)?.describe((cut) => this.spanFor(plan, surface, cut)) ?? null,
      trimmableShare: (message) => trimmer.trimmableShare(message),
    }
  }

  /** @param {ControlledPlan} plan @param {Surface} surface */
  assignmentFor({ control, policy, model }, surface) {
    const { agent, usage } = this.tracker
    // Where the meter only guesses, the bridge's own estimate is the safer one.
    return { control, agent, policy, effort: model.reasoningEffort, scale: usage.isGuess ? 1 : surface.scale }
  }

  /** @param {ControlledPlan} plan */
  trimmerFor(plan) {
    const { agent } = this.tracker
    return new Trimmer(agent, plan.control.engine, this.bridge.recall.isAvailable(agent, plan))
  }

  /** @param {Plan} plan @param {Surface} surface @param {number} cut @returns {Span} */
  spanFor(plan, surface, cut) {
    const { ctx, recall } = this.bridge
    const { agent } = this.tracker
    return { ctx, agent, plan, surface, cut, room: this.budgetOf(plan) / 4, canRecall: recall.isAvailable(agent, plan) }
  }

  /** What the present draft has cost so far. */
  draftSpending() {
    return this.ahead.draft?.spending ?? null
  }

  /** This session's compactions, for its report. */
  describe() {
    return {
      queued: this.request?.queued ?? false,
      compacting_since: this.job?.startedAt ?? null,
      compacting_cause: this.job?.cause ?? null,
      ahead: this.ahead.state(),
      breaker: this.breaker.describe(),
      last: this.last,
    }
  }

  /** @returns {boolean} whether there was something to cancel */
  cancel({ requestOnly = false } = {}) {
    const job = !requestOnly && this.job?.cause ? this.job : null
    this.request?.cancel()
    job?.cancel()
    return Boolean(this.request ?? job)
  }

  close() {
    if (!this.job) this.request?.cancel()
    this.ahead.close()
  }
}

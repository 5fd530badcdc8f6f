// One session's compactions: when a job starts, that there is one at a time, and what follows from its result.
import { waitingNoteTokens } from '../checkpoint/notes.mjs'
import { hasWaitingMessage, isArchived, parentOf } from '../dsh/agents.mjs'
import { declaredBudgetOf } from '../dsh/budget.mjs'
import { SessionEngine } from '../dsh/session-engine.mjs'
import { keyOf } from '../models.mjs'
import { Breaker } from './breaker.mjs'
import { decide, leadOf } from './decision.mjs'
import { Drafts } from './drafts.mjs'
import { Job } from './job.mjs'
import { Situation } from './situation.mjs'
import { Watcher } from './watcher.mjs'
import { WayOut } from './way-out.mjs'

const DRIVEN = Symbol.for('compact-tray.driven')
/** Sessions with a job, shared by the two bridges of an upgrade so that only one records it. @type {WeakSet<Session>} */
const driven = Reflect.get(globalThis, DRIVEN) ?? new WeakSet()
Reflect.set(globalThis, DRIVEN, driven)
/** A compaction that leaves this share of the trigger would be needed again within a few steps. */
const INEFFECTIVE_SHARE = 0.9
/** Long enough for `dsh headless` to exit first. */
const AFTER_TURN_MS = 200

/**
 * @typedef {import('./job.mjs').Result} Result
 * @typedef {Omit<import('./job.mjs').Order, 'timeoutMs'> & {timeoutMs?: number, refusal?: import('./situation.mjs').Refusal}} Order
 * @typedef {(situation: Situation) => import('./decision.mjs').Decision} Decide
 * @typedef {Pick<import('../bridge.mjs').Bridge, 'ctx' | 'catalogue' | 'recall' | 'faults' | 'feed' | 'history' | 'draftSlots'>} World
 */

export class Compactor {
  /** @param {World} world @param {import('./situation.mjs').Watched & {plan: () => Promise<Plan>}} session */
  constructor(world, session) {
    const { id } = session.agent
    this.world = world
    this.session = session
    this.touch = () => world.feed.touch(id)
    this.breaker = new Breaker()
    this.drafts = new Drafts({
      onChange: this.touch,
      onUnused: ({ summariser, attempts, usage }) =>
        world.history.addUnused({ session_id: id, summariser, attempts, usage }),
    })
    this.watcher = new Watcher(session, (record) => {
      const isRecorded = driven.has(session.agent.session) || world.history.lastRecordedSeq(id) > record.restore_seq
      this.finish(record, !isRecorded)
    })
    this.wayOut = new WayOut(session, this.breaker, world.catalogue, {
      look: (...args) => this.look(...args),
      compact: (...args) => this.compact(...args),
    })
    /** @type {Job | null} */
    this.job = null
    /** Settles once the running job has been recorded. @type {Promise<Result> | null} */
    this.running = null
    /** @type {LiveRecord | null} */
    this.last = null
    /** The summariser that last proved to read only part of its input. @type {ShortRead | null} */
    this.shortRead = null
    /** After an automatic compaction, the plan by which the next reply shows its effect. @type {Plan | null} */
    this.awaitedEffect = null
    this.closed = false
  }

  isBusy() {
    return this.job !== null || this.watcher.isOpen
  }

  /** @param {ControlledPlan} plan @param {Partial<Order>} order @returns {Situation | undefined} undefined after a fault */
  look(plan, { refusal, model } = {}) {
    const { world, session, drafts } = this
    drafts.follow(plan, plan.policy.summary.ahead)
    const read = () => new Situation(world, session, plan, { drafts: drafts.all, refusal, isDigest: model === false })
    return world.faults.attempt('span', read, session.agent.id)
  }

  /** A call of DSH's to its engine. @param {EngineCall} call @param {ControlledPlan} plan */
  async handle(call, plan) {
    // DSH refuses a `/compact` at a busy time, in its own words.
    if (call.when === 'idle' && (this.isBusy() || this.session.agent.status !== 'idle')) return call.passOn()
    if (this.isBusy()) return null
    const { value = null, error } = (await this.answer(call, plan)) ?? {}
    if (error) throw error
    return value
  }

  /** @param {Occasion} occasion @param {ControlledPlan} plan @returns {Promise<Result | undefined>} */
  async answer(occasion, plan) {
    if (occasion.when === 'idle') return this.compact(plan, occasion, { cause: 'manual' }, 'request')
    if (occasion.when === 'overflow')
      return this.wayOut.afterRefusal(plan, occasion, { isCertain: true, stockCompacts: true })
    const { usage, facts } = this.session
    if (plan.blockedBy || !plan.limits) return
    const { trigger } = plan.limits
    const tokens = usage.measure()
    facts.incomingTokens += waitingNoteTokens(this.session.agent, plan)
    const mayNotFit = (tokens ?? 0) + facts.incomingTokens >= trigger
    const stuck = mayNotFit && (await this.wayOut.beforeRequest(plan, occasion))
    if (stuck) return stuck
    if (tokens !== null && tokens < trigger) return void this.review(plan, true)
    // After a summary the size is an estimate, which never fires.
    if (facts.isFreshlySummarised() || !this.breaker.allows(tokens ?? 0)) return
    return this.compact(plan, occasion, { cause: 'threshold' }, 'trigger')
  }

  /** @param {ControlledPlan} plan @param {Occasion} occasion @param {Order} order @param {import('./decision.mjs').RowName | Decide} how */
  async compact(plan, occasion, order, how) {
    const { agent } = this.session
    const situation = this.look(plan, order)
    const isPlain = !order.focus && order.model !== false
    const choose = (/** @type {Situation} */ facts) => {
      // Only the user's own finished draft will do without a model. A focus needs a new summary, which starts from it.
      const drafts = facts.drafts.filter((draft) => isPlain || (draft.isUsers && draft.summary))
      return typeof how === 'function' ? how(facts) : decide({ ...facts, drafts }, how, !order.focus)
    }
    const decision = situation && this.world.faults.attempt('span', () => choose(situation), agent.id)
    if (decision?.action === 'nothing') return { record: null, reason: decision.reason }
    if (!decision && !isPlain) return { record: null, error: new Error('the session could not be measured') }
    if (decision && decision.action !== 'trim')
      this.drafts.drop((draft) => !draft.isUsers && !('draft' in decision && decision.draft === draft), null)

    const job = new Job(this.session, { timeoutMs: plan.policy.guard.compaction_timeout_ms, ...order }, occasion)
    const result = await this.drive(job, () =>
      decision
        ? job.run(situation, decision)
        : // A fault in the bridge leaves the compaction to DSH, at the same trigger.
          job.runForeign((signal) => new SessionEngine(agent, plan.control).compactAsDsh({ ...occasion, signal })),
    )
    const { record } = result
    // The trim of a stuck session does not aim below the trigger.
    if (record?.ok && order.cause === 'threshold' && typeof how === 'string') this.awaitedEffect = plan
    // Stop ends the turn. After Cancel the turn, or a message that waited, goes on, and its next step would compact again.
    const wasStopped = occasion.when !== 'idle' && occasion.signal?.aborted && !job.abort.signal.aborted
    const isDue = !plan.blockedBy && (record?.before_tokens ?? 0) >= (plan.limits?.trigger ?? Infinity)
    const pauses = ['threshold', 'overflow'].includes(order.cause) || (record?.error === 'CANCELLED' && isDue)
    if (record && !record.ok && pauses && !wasStopped) {
      this.pause('failed', record.error_text, plan)
      // The provider has refused the draft and the job outright, so a third try would be refused too.
      if (this.drafts.failedUnder && record.error === 'INVALID_REQUEST') this.breaker.earlyAt = Infinity
    }
    return result
  }

  /** @param {Job} job @param {() => Promise<Result>} run @returns {Promise<Result>} */
  drive(job, run) {
    const { agent } = this.session
    this.watcher.end()
    this.job = job
    driven.add(agent.session)
    this.touch()
    this.running = run()
      .then((result) => {
        const { record } = result
        if (record) this.world.faults.attempt('record', () => this.finish(record, true, job), agent.id)
        return result
      })
      .finally(() => {
        driven.delete(agent.session)
        this.job = this.running = null
        this.touch()
      })
    return this.running
  }

  /** @param {LiveRecord} record @param {boolean} writes @param {Job} [job] */
  finish(record, writes, job) {
    const { drafts, world } = this
    this.last = record
    if (writes) world.history.add(record)
    world.feed.announce(record)
    this.touch()
    if (record.method === 'trim') return
    if (job && record.attempts > 0) this.shortRead = (job.draft ?? job).spending.shortRead
    if (record.ok) {
      if (job?.order.cause !== 'threshold') this.breaker.reset()
      drafts.drop(() => true, job ? 'passed_over' : 'changed', job?.draft)
      drafts.failedUnder = ''
    } else if (job) {
      // After Stop, the next step can still use the draft. The user's finished one outlasts Cancel too.
      const wasStopped = record.error === 'CANCELLED' && !job.abort.signal.aborted
      const stays = (/** @type {import('./draft.mjs').Draft} */ draft) =>
        !this.closed && (draft !== job.draft || wasStopped || (record.error === 'CANCELLED' && draft.summary))
      drafts.drop((draft) => !stays(draft), 'failed')
    }
  }

  /** At a reply. What the model saw for the first time in it, such as a paste, is not the compaction's doing. */
  checkEffect() {
    const { awaitedEffect: plan, session } = this
    if (!plan?.limits) return
    this.awaitedEffect = null
    const tokens = session.facts.replyTokens ?? session.usage.measure() ?? 0
    const left = tokens - session.facts.newlySeenTokens
    if (tokens >= plan.limits.trigger && left >= plan.limits.trigger * INEFFECTIVE_SHARE)
      this.pause('ineffective', null, plan)
    else this.breaker.reset()
  }

  /** @param {'failed' | 'ineffective'} reason @param {string | null} error @param {Plan} plan */
  pause(reason, error, { model, capacity }) {
    const refusedAt = this.world.catalogue.refusedAt.get(keyOf(model)) ?? Infinity
    const budget = Math.min(declaredBudgetOf(capacity), refusedAt)
    this.awaitedEffect = null
    this.breaker.trip(reason, error, { tokens: this.session.usage.measure() ?? 0, budget })
  }

  /** The user reads and types for a while, which is time enough for a summary. */
  afterTurn() {
    if (!parentOf(this.session.agent)) setTimeout(this.reviewSoon, AFTER_TURN_MS).unref()
  }

  reviewSoon = (mayStart = true) => {
    const review = async () => this.review(await this.session.plan(), mayStart)
    if (!this.closed) void this.world.faults.attemptAsync('ahead', review, this.session.agent.id)
  }

  /** Drops the drafts that are of no more use, and starts one near the trigger. @param {Plan} plan @param {boolean} mayStart */
  review(plan, mayStart) {
    const { world, session, drafts } = this
    const { limits, control, policy } = plan
    const look = () => {
      const isWanted = policy.summary.ahead && !plan.blockedBy && !isArchived(world.ctx, session.agent)
      drafts.follow(plan, Boolean(isWanted && control))
      const isNear = isWanted && limits && (session.usage.measure() ?? 0) >= limits.trigger - leadOf(limits)
      const situation = control && (isNear || drafts.current) && this.look({ ...plan, control })
      if (!situation) return
      drafts.check(situation)
      // Past the trigger the span is chosen after this step, by when the model may have seen what it has not seen now.
      const isSpanOpen =
        session.agent.status !== 'idle' &&
        session.facts.unseenTokens > 0 &&
        situation.surface.tokens >= situation.limits.trigger
      const isSettled = !isSpanOpen && !situation.isFresh && situation.mustFit === null
      if (isNear && mayStart && isSettled && !this.breaker.isOpen())
        drafts.startAhead(situation, world.draftSlots, this.reviewSoon)
    }
    if (!this.isBusy() && !this.closed) world.faults.attempt('ahead', look, session.agent.id)
  }

  /** What the present draft has cost so far. */
  draftSpending() {
    const spending = this.drafts.current?.spending
    return spending ? { summariser: spending.summariser, attempts: spending.attempts, usage: spending.usage } : null
  }

  /** This session's compactions, for its report. */
  describe() {
    const { job, watcher, drafts } = this
    return {
      compacting_since: job?.startedAt ?? (watcher.isOpen ? watcher.watched?.startedAt : null) ?? null,
      compacting_cause: job?.order.cause ?? null,
      message_waiting: this.isBusy() && (hasWaitingMessage(this.session.agent) || this.session.facts.isPromptIncoming),
      ...drafts.describe(),
      short_read: drafts.current?.spending.shortRead ?? this.shortRead,
      breaker: this.breaker.describe(),
      last: this.last,
    }
  }

  /** A job that is waiting for a draft keeps it. */
  close() {
    this.closed = true
    this.drafts.drop((draft) => draft !== this.job?.draft, null)
  }
}

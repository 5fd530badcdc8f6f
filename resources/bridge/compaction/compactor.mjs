// One session's compactions: it reads the session, takes the next step, and records it, one job at a time.
import { waitingNoteTokens } from '../checkpoint/notes.mjs'
import { hasWaitingMessage, isArchived, parentOf } from '../dsh/agents.mjs'
import { failureOf } from '../dsh/failures.mjs'
import { compactAsDsh } from '../dsh/session-engine.mjs'
import { replaceResults } from '../dsh/trim.mjs'
import { keyOf } from '../models.mjs'
import { estimateText } from '../tokens.mjs'
import { cancel, untilAborted } from './deadline.mjs'
import {
  AHEAD_SHARE,
  isSummaryDue,
  largestSummaryOf,
  nextStep,
  USUAL_SUMMARY_TOKENS,
  usualCheckpointOf,
} from './decision.mjs'
import { Draft, lastCoveredOf } from './draft.mjs'
import { Drafts } from './drafts.mjs'
import { Job } from './job.mjs'
import { readSession, triggerOf } from './reading.mjs'
import { tokensOf } from './span.mjs'
import { Steps } from './steps.mjs'
import { Watcher } from './watcher.mjs'

const DRIVEN = Symbol.for('compact-tray.driven')
/** Sessions with a job, shared by the two bridges of an upgrade so that only one records it. @type {WeakSet<Session>} */
const driven = Reflect.get(globalThis, DRIVEN) ?? new WeakSet()
Reflect.set(globalThis, DRIVEN, driven)
/** Long enough for `dsh headless` to exit first. */
const AFTER_TURN_MS = 200

/**
 * @typedef {import('./job.mjs').Result} Result
 * @typedef {import('./reading.mjs').Reading} Reading
 * @typedef {Pick<import('../bridge.mjs').Bridge, 'ctx' | 'catalogue' | 'recall' | 'faults' | 'feed' | 'history' | 'traffic' | 'storedDrafts'>} World
 */

export class Compactor {
  /** @param {World} world @param {import('./reading.mjs').Watched & {plan: () => Promise<Plan>}} session */
  constructor(world, session) {
    const { agent } = session
    this.world = world
    this.session = session
    this.touch = () => world.feed.touch(agent.id)
    this.drafts = new Drafts(world, agent, this.touch)
    this.steps = new Steps(world, agent, this.drafts)
    this.watcher = new Watcher(session, (record) => {
      const isRecorded = driven.has(agent.session) || world.history.lastRecordedSeq(agent.id) > record.restore_seq
      this.finish(record, !isRecorded, null)
    })
    /** @type {Job | null} */
    this.job = null
    /** Settles once the running job has been recorded. @type {Promise<Result> | null} */
    this.running = null
    /** @type {LiveRecord | null} */
    this.last = null
    /** The summariser that last proved to read only part of its input. @type {ShortRead | null} */
    this.shortRead = null
    this.closed = false
  }

  isBusy() {
    return this.job !== null || this.watcher.isOpen
  }

  /** @param {ControlledPlan} plan @returns {Reading | undefined} undefined after a fault */
  read(plan, isInTurn = false) {
    const { ready } = this.drafts
    const read = () => {
      const reading = readSession(this.session, plan, isInTurn)
      // A correction is never shortened, so it has to fit.
      const hasEdit = Boolean(ready?.holdsEdit && estimateText(ready.editedText()) <= largestSummaryOf(reading))
      return { ...reading, hasEdit }
    }
    return this.world.faults.attempt('span', read, this.session.agent.id)
  }

  /** A call of DSH's to its engine. @param {EngineCall} call @param {ControlledPlan} plan */
  async handle(call, plan) {
    const { agent, usage, facts } = this.session
    // DSH refuses a `/compact` at a busy time, in its own words.
    if (call.when === 'idle' && (this.isBusy() || agent.status !== 'idle')) return call.passOn()
    if (this.isBusy()) return null
    // `Recovery` hears of a refused request too, and answers it.
    if (call.when === 'overflow') return this.read(plan) ? null : compactAsDsh(agent, plan.control, call)
    if (call.when === 'idle') {
      const { compaction_timeout_ms: timeoutMs } = plan.policy.guard
      const goal = /** @type {const} */ ({ kind: 'request', tail: true })
      const { value = null, error } = await this.compact(plan, call, { cause: 'manual', goal, model: true, timeoutMs })
      if (error) throw error
      return value
    }
    await this.world.traffic.beforeRequest(plan.model.provider)
    if (plan.blockedBy) return null
    facts.incomingTokens += waitingNoteTokens(agent, plan)
    const mayBeDue = (usage.measure() ?? Infinity) + facts.incomingTokens >= triggerOf(plan)
    const result = mayBeDue ? await this.compact(plan, call, { cause: 'threshold', goal: { kind: 'step' } }) : null
    this.review(plan, true)
    return result?.value ?? null
  }

  /** @param {ControlledPlan} plan @param {Occasion} occasion @param {import('./job.mjs').Order} order @returns {Promise<Result>} that of its first step */
  async compact(plan, occasion, order) {
    const { session, steps } = this
    /** @type {import('./decision.mjs').Step[]} */
    const done = []
    /** @type {Result | undefined} */
    let first
    this.followSettings(plan)
    for (;;) {
      const reading = this.read(plan, occasion.when !== 'idle')
      if (!reading) return first ?? this.afterFault(plan, occasion, order)
      const step = nextStep(reading, order.goal, done)
      if (step.action === 'nothing') return first ?? { record: null, reason: step.reason }
      const job = new Job(session, order.cause, occasion.signal)
      // Only the first step waits for a summary.
      const own = first ? { ...order, model: false } : order
      const result = await this.drive(job, () => steps.take(job, reading, step, own, occasion))
      first ??= result
      if (!result.record?.ok) return first
      done.push(step)
    }
  }

  /** A fault in the bridge leaves the compaction to DSH, at the same trigger. @param {ControlledPlan} plan @param {Occasion} occasion @param {import('./job.mjs').Order} order @returns {Promise<Result>} */
  async afterFault({ control }, occasion, { cause, goal, focus, model }) {
    if (focus || model === false || goal.kind === 'correction')
      return { record: null, error: new Error('the session could not be measured') }
    const job = new Job(this.session, cause, occasion.signal)
    return this.drive(job, async () => compactAsDsh(this.session.agent, control, { ...occasion, signal: job.signal }))
  }

  /** @param {Job} job @param {() => Promise<unknown>} work @returns {Promise<Result>} */
  drive(job, work) {
    const { agent } = this.session
    this.watcher.end()
    this.job = job
    driven.add(agent.session)
    this.touch()
    this.running = job
      .run(work)
      .then((result) => {
        const { record } = result
        if (record) this.world.faults.attempt('record', () => this.finish(record, true, job.draft), agent.id)
        // A summary that DSH did not commit has been recorded with the failure, and is not kept.
        if (job.draft?.isClaimed) this.drafts.drop(job.draft, null)
        return result
      })
      .finally(() => {
        driven.delete(agent.session)
        this.job = this.running = null
        this.touch()
      })
    return this.running
  }

  /** @param {LiveRecord} record @param {boolean} writes @param {Draft | null} draft */
  finish(record, writes, draft) {
    const { world } = this
    this.last = record
    if (writes) world.history.add(record)
    world.feed.announce(record)
    this.touch()
    if (draft?.spending.attempts) this.shortRead = draft.spending.shortRead
    if (record.ok && record.summarised_nodes > 0) this.drafts.afterCheckpoint(draft?.summary ? draft : null)
  }

  /** Only inside a turn. @param {ControlledPlan} plan @param {Map<number, string>} lines by the seq of the result that each replaces */
  putAway({ control }, lines) {
    const job = new Job(this.session, 'manual')
    const contents = new Map([...lines].map(([seq, text]) => [seq, [{ type: 'text', text }]]))
    job.known.method = 'put_away'
    return this.drive(job, async () => replaceResults(control.engine, this.session.agent.session, contents))
  }

  /** A checkpoint of the whole session, which stays as it is. @param {ControlledPlan} plan @param {{focus: string, signal: AbortSignal}} wish */
  async checkpointOfAll(plan, { focus, signal }) {
    const { agent } = this.session
    const { ready } = this.drafts
    const reading = readSession(this.session, plan)
    const draft = new Draft('asked', lastCoveredOf(reading.nodes), focus)
    const edited = ready?.editedText() ?? ''
    draft.write(agent, reading, { timeoutMs: plan.policy.guard.compaction_timeout_ms, edited })
    this.world.traffic.add(draft)
    await untilAborted(draft.settled, signal).finally(() => cancel(draft.abort))
    const summary = this.steps.summaryFor(draft.summary ? draft : ready)
    const step = usualCheckpointOf({ ...reading, keepsTail: false })
    // It replaces nothing, so it need not be smaller than a short session.
    const least = reading.leastTokens + estimateText(summary?.text ?? '') + step.base / 4
    const texts = await this.steps.textsOf(reading, { ...step, most: Math.max(step.most, least) }, summary, true)
    return { texts, summaryError: draft.summary ? null : failureOf(draft.error).code }
  }

  /** The tokens that a compaction would leave now. @param {ControlledPlan} plan @param {Surface} surface */
  async forecast(plan, surface) {
    const reading = readSession(this.session, plan, false, surface)
    const step = usualCheckpointOf(reading)
    const known = this.steps.summaryFor(this.drafts.ready)
    const written = estimateText((await this.steps.textsOf(reading, step, known)).join('')) * reading.scale
    const coming = !known && plan.policy.summary.ahead ? USUAL_SUMMARY_TOKENS : 0
    const freed = tokensOf(reading.nodes.slice(0, step.cut)) - Math.min(step.most, written + coming)
    return Math.round(reading.tokens - Math.max(0, freed))
  }

  /** The user reads and types for a while, which is time enough for a summary. */
  afterTurn() {
    const { agent, facts } = this.session
    const { turns } = facts
    // A turn that has begun meanwhile is reviewed before its own steps, and not while its request may be refused.
    if (!parentOf(agent)) setTimeout(() => facts.turns === turns && this.reviewSoon(), AFTER_TURN_MS).unref()
  }

  reviewSoon = (mayStart = true) => {
    const review = async () => this.review(await this.session.plan(), mayStart)
    if (!this.closed) void this.world.faults.attemptAsync('ahead', review, this.session.agent.id)
  }

  /** @param {Plan} plan @returns {boolean} whether the session is to have background summaries */
  followSettings({ policy, control, blockedBy }) {
    const isWanted = policy.summary.ahead && !!control && !blockedBy && !isArchived(this.world.ctx, this.session.agent)
    this.drafts.follow(policy, isWanted)
    return isWanted
  }

  /** Starts a background summary near the trigger. @param {Plan} plan @param {boolean} mayStart */
  review(plan, mayStart) {
    const { world, session, drafts } = this
    const { control } = plan
    const look = () => {
      if (!this.followSettings(plan) || !control || !mayStart) return
      const tokens = session.usage.measure() ?? 0
      const firesAt = Math.min(triggerOf(plan), world.catalogue.refusedAt.get(keyOf(plan.model)) ?? Infinity)
      if (tokens < firesAt * AHEAD_SHARE || !drafts.wantsAnother(tokens, session.agent.status === 'idle')) return
      const reading = this.read({ ...plan, control })
      if (!reading || !isSummaryDue(reading, firesAt)) return
      if (world.traffic.hasPlace(control.summarisers[0].provider, this.reviewSoon))
        drafts.write(reading, 'ahead', { focus: drafts.ready?.focus ?? '' })
    }
    if (!this.isBusy() && !this.closed) world.faults.attempt('ahead', look, session.agent.id)
  }

  /** What the uncommitted summary has cost so far. */
  draftSpending() {
    const spending = (this.drafts.ready ?? this.drafts.writing)?.spending
    return spending ? { summariser: spending.summariser, attempts: spending.attempts, usage: spending.usage } : null
  }

  /** This session's compactions, for its report. */
  describe() {
    const { job, watcher, drafts } = this
    return {
      compacting_since: job?.startedAt ?? (watcher.isOpen ? watcher.watched?.startedAt : null) ?? null,
      compacting_cause: job?.cause ?? null,
      message_waiting: this.isBusy() && (hasWaitingMessage(this.session.agent) || this.session.facts.isPromptIncoming),
      ...drafts.describe(),
      short_read: (drafts.writing ?? drafts.ready)?.spending.shortRead ?? this.shortRead,
      refused_turns: this.session.facts.refusedTurns,
      last: this.last,
    }
  }

  close() {
    this.closed = true
    // A job that is waiting for a summary keeps it.
    if (this.running) void this.running.then(() => this.world.faults.attempt('unload', () => this.drafts.close()))
    else this.drafts.close()
  }
}

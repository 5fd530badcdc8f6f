// When a session's draft is started, and when it is dropped.
import { isArchived, parentOf } from '../dsh/agents.mjs'
import { cancel } from './deadline.mjs'
import { cutAhead, leadOf } from './decision.mjs'
import { Draft, settingsOf } from './draft.mjs'

const AT_ONCE = 2
/** Long enough for `dsh headless` to exit first. */
const AFTER_TURN_MS = 200

/** Shares the places for running drafts among the sessions of a process. */
export class DraftSlots {
  constructor() {
    this.running = 0
    /** @type {Set<Ahead>} */
    this.waiting = new Set()
    this.closed = false
  }

  /** @param {Ahead} ahead looks again when a place is free, if it gets none now */
  take(ahead) {
    if (this.closed) return false
    if (this.running >= AT_ONCE) {
      this.waiting.add(ahead)
      return false
    }
    this.running += 1
    return true
  }

  release() {
    this.running -= 1
    for (const ahead of this.waiting) ahead.reviewSoon({ mayStart: true })
    this.waiting.clear()
  }

  close() {
    this.closed = true
  }
}

export class Ahead {
  /** @param {import('./compactor.mjs').Compactor} compactor */
  constructor(compactor) {
    this.compactor = compactor
    this.tracker = compactor.tracker
    this.bridge = compactor.tracker.bridge
    /** @type {Draft | null} */
    this.draft = null
    /** The settings under which a draft failed. No other starts under them before the trigger. */
    this.failedUnder = ''
    this.closed = false
  }

  state() {
    return this.draft && (this.draft.summary ? 'ready' : 'preparing')
  }

  /** The user reads and types for a while, which is time enough for a summary. */
  afterTurn() {
    if (!parentOf(this.tracker.agent)) setTimeout(() => this.reviewSoon({ mayStart: true }), AFTER_TURN_MS).unref()
  }

  reviewSoon({ mayStart = false } = {}) {
    const { tracker, bridge } = this
    const review = async () => this.review(await tracker.plan(), mayStart)
    if (!this.closed) void bridge.faults.attemptAsync('ahead', review, tracker.agent.id)
  }

  /** @param {Plan} plan @param {boolean} mayStart */
  review(plan, mayStart) {
    const { compactor, tracker, bridge } = this
    if (compactor.job || this.closed) return
    const { limits, control, policy } = plan
    if (!policy.summary.ahead || plan.blockedBy || !limits || !control || isArchived(bridge.ctx, tracker.agent))
      return this.drop()
    const near = (tracker.usage.measure() ?? 0) >= limits.trigger - leadOf(limits)
    if (!near && !this.draft) return
    const situation = compactor.situationFor({ ...plan, control })
    // Below a trigger that has risen, a draft is kept as long as it would free a third of that trigger.
    const outOfReach = !near && (this.draft?.spanTokens ?? 0) < limits.trigger / 3
    if (!situation.draft || outOfReach) this.drop()
    if (this.draft || !near || !mayStart || leadOf(limits) === 0 || this.failedUnder === settingsOf(policy)) return
    if (tracker.facts.awaitsReply || compactor.breaker.isOpen()) return
    const cut = cutAhead(situation)
    if (cut !== null && bridge.draftSlots.take(this))
      this.start(new Draft(compactor, { ...plan, control }, situation.surface, cut))
  }

  /** @param {Draft} draft */
  start(draft) {
    const { bridge, tracker } = this
    this.draft = draft
    bridge.feed.touch(tracker.agent.id)
    const finish = () => {
      bridge.draftSlots.release()
      bridge.feed.touch(tracker.agent.id)
      if (draft.summary || this.draft !== draft) return
      this.failedUnder = draft.settings
      this.drop()
    }
    draft.settled.then(() => bridge.faults.attempt('ahead', finish, tracker.agent.id))
  }

  /** @param {Plan} plan @param {Surface} surface @returns {Draft | null} the draft, if it could be committed now */
  usableDraft({ policy }, surface) {
    const { draft } = this
    return policy.summary.ahead && draft?.settings === settingsOf(policy) && draft.standsOn(surface) ? draft : null
  }

  /** After the session has shrunk. @param {Draft | null} used */
  reset(used) {
    if (this.draft === used) this.draft = null
    this.drop()
    this.failedUnder = ''
  }

  drop() {
    const { draft, bridge, tracker } = this
    if (!draft) return
    this.draft = null
    cancel(draft.abort)
    const { summariser, attempts, usage } = draft.spending
    bridge.history.addUnused({ session_id: tracker.agent.id, summariser, attempts, usage })
    bridge.feed.touch(tracker.agent.id)
  }

  /** A job that is waiting for the draft keeps it. */
  close() {
    this.closed = true
    if (this.compactor.job?.draft !== this.draft) this.drop()
  }
}

// Holds the live sessions, and decides how each engine call goes. A fault in either leaves DSH's stock behaviour.
import { Catalogue } from './catalogue.mjs'
import { Engines, isStock } from './engines.mjs'
import { Faults } from './faults.mjs'
import { Feed } from './feed.mjs'
import { appendHistory } from './history.mjs'
import { Host } from './host.mjs'
import { planFor } from './plan.mjs'
import { keyOf } from './policy.mjs'
import { PolicyFile } from './policy-file.mjs'
import { Request } from './requests.mjs'
import { Tracker } from './tracker.mjs'

/** The events after which a session's plan may differ. */
const REPLANNING = new Set(['model/selection', 'request/header', 'turn/end'])

export class Bridge {
  /** @param {Context} ctx @param {string} folder `<DSH home>/compact-tray` */
  constructor(ctx, folder) {
    this.ctx = ctx
    this.folder = folder
    /** @type {Map<string, Tracker>} */
    this.trackers = new Map()
    /** Rises whenever any plan may have changed. */
    this.revision = 0
    this.feed = new Feed(this)
    this.faults = new Faults((part) => (part === 'events' ? this.reconsider() : this.feed.schedule()))
    this.host = new Host(ctx, this.faults)
    this.engines = new Engines(ctx, (call) => this.intercept(call))
    this.policyFile = new PolicyFile(folder, this.faults, () => {
      for (const tracker of this.trackers.values()) tracker.breaker.reset()
      this.reconsider()
    })
  }

  /** After a change that may bear on every session. */
  reconsider() {
    this.revision += 1
    this.feed.touchAll()
  }

  /** @param {Agent} agent @returns {Engine | string} */
  engineFor(agent) {
    return this.host.supported ? this.engines.adopt(agent) : 'unsupported'
  }

  /** @param {Agent} agent @param {string | null} source */
  track(agent, source) {
    const engine = this.engineFor(agent)
    const known = this.trackers.get(agent.id)
    if (known && known.enforced?.engine !== engine) known.enforced = null
    if (known?.agent === agent) return
    const tracker = new Tracker(this, agent, source)
    this.trackers.set(agent.id, tracker)
    this.feed.touch(agent.id)
    if (tracker.resumed && this.policyFile.current().guard.prewarm) {
      // Later, so that the page gets its session first.
      setImmediate(() => {
        tracker.usage.measure()
        this.feed.touch(agent.id)
      }).unref()
    }
  }

  /** A preset change gives a session another engine, but only between turns, and a turn's end raises the revision. @param {Agent} agent */
  beforeStep(agent) {
    const enforced = this.trackers.get(agent.id)?.enforced
    if (enforced?.revision !== this.revision || !isStock(enforced.engine)) this.track(agent, null)
  }

  /** @param {Agent} agent */
  forget(agent) {
    this.trackers.get(agent.id)?.request?.cancel()
    this.trackers.delete(agent.id)
    this.feed.touch(agent.id)
  }

  /** @param {Session} session @param {SessionEvent} event */
  observe(session, event) {
    const tracker = this.trackers.get(session.id)
    if (!tracker) return
    if (REPLANNING.has(event.type)) this.revision += 1
    const record = tracker.observe(event)
    this.feed.touch(session.id, tracker.tempo.paceOf(event.type, performance.now()))
    if (!record) return
    this.faults.attempt('files', () => appendHistory(this.folder, record))
    this.feed.announce(record)
  }

  /** @param {Agent} agent @param {Catalogue} catalogue */
  plan(agent, catalogue = new Catalogue(this.ctx)) {
    // Without its events a tracker could wait for a reply for ever, and hold compaction back.
    const engine = this.faults.parts.has('events') ? 'fault' : this.engineFor(agent)
    return planFor({ ctx: this.ctx, catalogue, policy: this.policyFile.current() }, agent, engine)
  }

  /**
   * Within a turn, one plan serves each step and each report until something changes.
   * @param {Tracker} tracker
   * @param {Catalogue} [catalogue]
   */
  async currentPlan({ agent, enforced }, catalogue) {
    this.policyFile.current() // a new policy raises the revision
    return enforced?.revision === this.revision ? enforced.plan : this.plan(agent, catalogue)
  }

  /** @type {import('./engines.mjs').Interceptor} */
  async intercept({ engine, agent, trigger, proceed }) {
    const tracker = this.trackers.get(agent.id)
    const { revision } = this
    const plan = tracker && (await this.faults.attemptAsync('trigger', () => this.currentPlan(tracker)))
    if (!tracker || !plan?.config) return proceed(null)
    if (trigger === 'pressure') {
      tracker.enforced = { plan, revision, engine }
      if (plan.blockedBy || tracker.breaker.isOpen() || tracker.facts.awaitsReply) return null
    }
    // A `/compact` typed during a compaction is about to be refused, and must not relabel that one.
    if (tracker.intent) return proceed(plan.config)
    const requested = tracker.request?.running ? tracker.request.cause : 'manual'
    tracker.intent = {
      cause: trigger === 'manual' ? requested : trigger === 'pressure' ? 'threshold' : 'overflow',
      // Before the engine prunes old tool results, so that undo brings those back too.
      restoreSeq: agent.session.seq - 1,
      trigger: plan.limits?.trigger ?? null,
      summariser: plan.summariser && keyOf(plan.summariser),
    }
    try {
      return await proceed(plan.config)
    } finally {
      tracker.intent = null
    }
  }

  /**
   * A second request joins the first.
   * @param {Tracker} tracker
   * @param {import('./requests.mjs').Options} options
   * @returns {Promise<Outcome>}
   */
  async compact(tracker, options) {
    if (tracker.request) return options.wait ? tracker.request.outcome : { status: 'busy' }
    this.engineFor(tracker.agent)
    const engine = this.engines.serviceFor(tracker.agent)
    if (!engine) return { status: 'failed', error: 'this session has no compaction engine' }
    tracker.request = new Request(tracker, engine, options, () => this.feed.touch(tracker.agent.id))
    return tracker.request.outcome
  }

  /** A compaction that has begun is left to finish. */
  close() {
    this.engines.release()
    for (const { request } of this.trackers.values()) if (!request?.running) request?.cancel()
    this.feed.close()
  }
}

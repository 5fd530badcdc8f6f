// Holds the live sessions and what they share, and hands each engine call to its session.

import { NoteDelivery } from './checkpoint/notes.mjs'
import { Traffic } from './compaction/traffic.mjs'
import { SessionContext } from './context/context.mjs'
import { modelsOf } from './dsh/agents.mjs'
import { Catalogue } from './dsh/catalogue.mjs'
import { Engines } from './dsh/engines.mjs'
import { Host } from './dsh/host.mjs'
import { compactAsDsh } from './dsh/session-engine.mjs'
import { Faults } from './faults.mjs'
import { Handoffs } from './handoff/handoffs.mjs'
import { PolicyFile } from './policy/file.mjs'
import { Recall } from './recall/recall.mjs'
import { Feed } from './server/feed.mjs'
import { Tracker } from './sessions/tracker.mjs'
import { StoredDrafts } from './storage/drafts.mjs'
import { History } from './storage/history.mjs'

export class Bridge {
  /** @param {Context} ctx @param {string} folder `<DSH home>/compact-tray` */
  constructor(ctx, folder) {
    this.ctx = ctx
    /** @type {Map<string, Tracker>} */
    this.trackers = new Map()
    /** When DSH's page put each session on screen. The page can tell of one before it loads. @type {Map<string, number>} */
    this.viewedAt = new Map()
    /** The latest request for a copy of a session. @type {Promise<unknown>} */
    this.copying = Promise.resolve()
    /** Rises whenever any plan may have changed. */
    this.revision = 0
    this.feed = new Feed(this)
    this.faults = new Faults(
      (part) => (part === 'events' ? this.invalidatePlans() : this.feed.schedule()),
      (line) => ctx.logger?.warn(line),
    )
    this.host = new Host(ctx, this.faults)
    this.catalogue = new Catalogue(ctx, () => this.invalidatePlans())
    this.engines = new Engines(ctx, (call) => this.intercept(call))
    this.history = new History(folder, this.faults)
    this.storedDrafts = new StoredDrafts(folder, this.faults)
    this.traffic = new Traffic(() =>
      [...this.trackers.values()].flatMap(({ agent }) =>
        agent.status === 'running' ? modelsOf(ctx, agent).next.provider : [],
      ),
    )
    this.policyFile = new PolicyFile(folder, this.faults, () => this.invalidatePlans())
    this.recall = new Recall(this)
    this.notes = new NoteDelivery(ctx, this.faults, (agent) => this.trackers.get(agent.id)?.plan())
    this.context = new SessionContext(this, folder)
    this.handoffs = new Handoffs(this)
  }

  /** After a change that may bear on every session. */
  invalidatePlans() {
    this.revision += 1
    this.feed.touchAll()
    for (const { compactor } of this.trackers.values()) if (compactor.drafts.hasAny()) compactor.reviewSoon(false)
  }

  /** @param {Agent} agent @param {'new' | 'resumed' | 'earlier'} origin `earlier`: it was live before the bridge */
  track(agent, origin) {
    this.engines.adopt(agent)
    if (this.trackers.get(agent.id)?.agent === agent) return
    this.trackers.get(agent.id)?.close()
    const tracker = new Tracker(this, agent, origin)
    this.trackers.set(agent.id, tracker)
    this.feed.touch(agent.id)
    // Later, so that the page gets its session first.
    setImmediate(() => this.faults.attempt('sessions', () => tracker.catchUp(), agent.id)).unref()
  }

  /** @param {Agent} agent */
  forget(agent) {
    const tracker = this.trackers.get(agent.id)
    if (tracker) this.handoffs.cancel(tracker)
    tracker?.requests.cancelAll()
    tracker?.close()
    this.trackers.delete(agent.id)
    this.recall.forget(agent)
    this.faults.forget(agent.id)
    this.feed.touch(agent.id)
  }

  /** A fault in planning leaves the call to DSH. @param {EngineCall} call */
  async intercept(call) {
    const tracker = this.trackers.get(call.agent.id)
    const plan = tracker && (await this.faults.attemptAsync('trigger', () => tracker.planFor(call), call.agent.id))
    if (!tracker || !plan?.control) return call.passOn()
    const { control, blockedBy } = plan
    if (control.isDriven) return tracker.compactor.handle(call, { ...plan, control })
    return call.when === 'step' && blockedBy ? null : compactAsDsh(call.agent, control, call)
  }

  /** A compaction that has begun is left to finish, and is still recorded. */
  close() {
    this.engines.release()
    this.policyFile.close()
    this.recall.close()
    for (const tracker of this.trackers.values()) {
      this.handoffs.cancel(tracker)
      tracker.close()
    }
    this.feed.close()
  }
}

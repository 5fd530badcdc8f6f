// All that the bridge remembers about one live session.
import { Compactor } from '../compaction/compactor.mjs'
import { recordOf } from '../compaction/record.mjs'
import { findLast, ownCompactions, tokensAfter } from '../dsh/log.mjs'
import { EVENTS_REPLAYED, LogFacts } from '../dsh/log-facts.mjs'
import { Usage } from '../dsh/usage.mjs'
import { planFor } from './plan.mjs'

export class Tracker {
  /** @param {import('../bridge.mjs').Bridge} bridge @param {Agent} agent @param {'new' | 'resumed' | 'earlier'} origin */
  constructor(bridge, agent, origin) {
    this.bridge = bridge
    this.agent = agent
    this.facts = new LogFacts(agent.session)
    this.usage = new Usage(bridge, agent.session, this.facts)
    this.compactor = new Compactor(this)
    this.resumed = origin === 'resumed'
    /** @type {number} */
    this.loadedSeq = agent.session.seq
    if (origin !== 'earlier') this.facts.activeAt = Date.now()
    /** What the last step ran under. @type {{plan: Plan, revision: number} | null} */
    this.enforced = null
    /** The guard's memory, kept here so that it lasts as long as this DSH process. @type {{attempts?: number}} */
    this.guard = {}
    /** @type {NodeJS.Timeout | undefined} */
    this.remeasure = undefined
    /** Compactions from before the bridge took the session on. */
    this.earlier = ownCompactions(agent.session, EVENTS_REPLAYED)
    const running = this.earlier.at(-1)
    if (running?.open) this.compactor.watch(running.startSeq)
  }

  /** Records the compactions that no bridge saw, and has the meter replay the log. */
  catchUp() {
    const { bridge, agent } = this
    const ended = this.earlier.splice(0).filter(({ open }) => !open)
    const recordedTo = ended.length > 0 ? bridge.history.lastRecordedSeq(agent.id) : 0
    for (const logged of ended.filter(({ endSeq }) => endSeq > recordedTo)) {
      const reply = findLast(agent.session, tokensAfter, { to: logged.startSeq })
      const before = reply && tokensAfter(reply)
      const freed = logged.trimmedTokens + (logged.summary ? logged.summary.tokens - logged.summary.addedTokens : 0)
      const after = before !== null && logged.error === null ? Math.max(0, before - freed) : null
      const record = recordOf(agent.id, logged, { before_tokens: before, after_tokens: after })
      bridge.history.add(record)
      this.compactor.last = record
    }
    if (this.resumed && bridge.policyFile.current().guard.prewarm) this.usage.measure()
    bridge.feed.touch(agent.id)
  }

  /** Whether the meter has replayed the log, which the first turn would otherwise wait for. */
  isWarm() {
    return !this.resumed || this.usage.measuredSeq >= 0 || this.facts.preStepMs !== null
  }

  /** @returns {'idle' | 'running' | 'compacting'} */
  state() {
    return this.compactor.job ? 'compacting' : this.agent.status
  }

  /** @param {SessionEvent} event */
  observe(event) {
    const { bridge, compactor, facts } = this
    if (facts.changesPlan(event)) this.enforced = null
    const kind = facts.observe(event)
    bridge.recall.observe(this.agent, event)
    if (this.state() === 'idle' || !facts.isReceipt(event)) bridge.feed.touch(this.agent.id)
    if (kind === 'shrink_start') compactor.watch(event.seq)
    // A trim has no last event of its own.
    if (kind === 'shrink_end' || kind === 'step' || kind === 'turn_end') compactor.endWatch()
    if (kind === 'turn_end') compactor.ahead.afterTurn()
    if (kind !== 'reply') return
    compactor.checkEffect()
    if (facts.reply) bridge.catalogue.noteAccepted(facts.reply.message.source, facts.replyTokens ?? 0)
  }

  /** Within a turn, one plan serves each step and each report until something changes. @param {Selection} [switchTo] */
  async plan(switchTo) {
    const { bridge, agent, enforced } = this
    const policy = bridge.policyFile.current() // a new policy raises the revision
    // Without its events a tracker could wait for a reply for ever, and hold compaction back.
    const engine = bridge.faults.has('events', agent.id) ? 'fault' : bridge.engines.adopt(agent)
    if (!switchTo && enforced?.revision === bridge.revision && enforced.plan.control?.engine === engine)
      return enforced.plan
    return planFor({ ctx: bridge.ctx, catalogue: bridge.catalogue, policy }, agent, engine, switchTo)
  }

  /** @param {EngineCall} call */
  async planFor({ when, switchTo }) {
    this.bridge.policyFile.current()
    const { revision } = this.bridge
    const plan = await this.plan(switchTo)
    if (when === 'step') this.enforced = { plan, revision }
    return plan
  }
}

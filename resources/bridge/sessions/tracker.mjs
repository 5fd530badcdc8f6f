// All that the bridge remembers about one live session.
import { Compactor } from '../compaction/compactor.mjs'
import { codedError } from '../compaction/deadline.mjs'
import { triggerOf } from '../compaction/reading.mjs'
import { Recovery } from '../compaction/recovery.mjs'
import { Requests } from '../compaction/request.mjs'
import { rebuiltRecordOf } from '../compaction/watcher.mjs'
import { modelsOf } from '../dsh/agents.mjs'
import { isPrompt, ownCompactions } from '../dsh/log.mjs'
import { EVENTS_REPLAYED, LogFacts } from '../dsh/log-facts.mjs'
import { bindsThinking } from '../dsh/signatures.mjs'
import { Usage } from '../dsh/usage.mjs'
import { planFor } from './plan.mjs'

export class Tracker {
  /** @param {import('../bridge.mjs').Bridge} bridge @param {Agent} agent @param {'new' | 'resumed' | 'earlier'} origin */
  constructor(bridge, agent, origin) {
    this.bridge = bridge
    this.agent = agent
    this.facts = new LogFacts(agent.session)
    this.usage = new Usage(bridge, agent.session, this.facts)
    this.compactor = new Compactor(bridge, { agent, facts: this.facts, usage: this.usage, plan: () => this.plan() })
    this.requests = new Requests(bridge, this.compactor)
    this.recovery = new Recovery(bridge, this.compactor)
    /** Whether DSH's engine has come to the bridge during the step that is starting. */
    this.wasAsked = false
    this.resumed = origin === 'resumed'
    /** @type {number} */
    this.loadedSeq = agent.session.seq
    if (origin !== 'earlier') this.facts.activeAt = Date.now()
    /** What the last step ran under. @type {{plan: Plan, revision: number} | null} */
    this.enforced = null
    /** @type {Plan | null} */
    this.latestPlan = null
    /** The guard's memory, kept here so that it lasts as long as this DSH process. @type {{attempts?: number}} */
    this.guard = {}
    /** @type {NodeJS.Timeout | undefined} */
    this.remeasure = undefined
    /** Compactions from before the bridge took the session on. */
    this.earlier = ownCompactions(agent.session, EVENTS_REPLAYED)
    const running = this.earlier.at(-1)
    if (running?.open) this.compactor.watcher.begin(running.startSeq, true)
    bridge.faults.attempt('drafts', () => this.compactor.drafts.restore(), agent.id)
  }

  /** Records the compactions that no bridge saw, and has the meter replay the log. */
  catchUp() {
    const { bridge, agent } = this
    const ended = this.earlier.splice(0).filter(({ open }) => !open)
    const recordedTo = ended.length > 0 ? bridge.history.lastRecordedSeq(agent.id) : 0
    for (const logged of ended.filter(({ endSeq }) => endSeq > recordedTo)) {
      const record = rebuiltRecordOf(agent, logged)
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
    return this.compactor.isBusy() ? 'compacting' : this.agent.status
  }

  /** @param {SessionEvent} event */
  observe(event) {
    const { bridge, compactor, facts } = this
    if (facts.changesPlan(event)) this.enforced = null
    const kind = facts.observe(event)
    bridge.recall.observe(this.agent, event)
    if (this.state() === 'idle' || !facts.isReceipt(event)) bridge.feed.touch(this.agent.id)
    compactor.drafts.observe(event)
    if (kind === 'reply' && facts.repliedBy) bridge.catalogue.noteAccepted(facts.repliedBy, facts.replyTokens ?? 0)
    // A message of the user's waits only for a summary that they asked for.
    if (compactor.job?.cause !== 'manual' && isPrompt(event)) compactor.job?.goOnWithoutSummary()
    if (kind === 'turn_end') compactor.afterTurn()
    if (compactor.job) return
    const { watcher } = compactor
    if (kind === 'trim' || kind === 'transaction_start') watcher.begin(event.seq, kind !== 'trim')
    if (kind === 'transaction_end' || kind === 'turn_end') watcher.end()
    // A trim has no last event of its own.
    const endTrim = () => watcher.isOpen || watcher.end()
    if (kind === 'trim') setImmediate(() => bridge.faults.attempt('record', endTrim, this.agent.id))
  }

  /** @param {Message[]} messages those that the step has taken from the queue */
  beginStep(messages) {
    this.facts.expect(messages)
    this.wasAsked = false
  }

  /** Once DSH's engine has had its turn in a step. @throws if the session is past its trigger, and the engine never came to the bridge */
  async checkFired() {
    if (this.wasAsked) return
    const trigger = triggerOf(await this.plan())
    if (trigger < Infinity && (this.usage.measure() ?? 0) >= trigger)
      throw codedError('NOT_FIRED', "DSH's engine did not come to the bridge at the trigger")
  }

  /** Whether the next step will find the session past its trigger, by the latest plan. */
  compactsNext() {
    const { latestPlan: plan, usage } = this
    const trigger = plan?.control?.isDriven ? triggerOf(plan) : Infinity
    // Measuring takes time, so a session that was far below its trigger is taken to be below it still.
    return (usage.tokens ?? Infinity) > trigger / 2 && (usage.measure() ?? 0) >= trigger
  }

  /** Whether the session may have the tool that searches what has left its context. */
  mayRecall() {
    const { ctx, policyFile } = this.bridge
    const { recall, safeguards } = policyFile.current()
    return recall && safeguards && !bindsThinking(ctx, modelsOf(ctx, this.agent).next)
  }

  /** A compaction that has begun is left to finish. */
  close() {
    if (!this.compactor.job) this.requests.withdraw()
    this.compactor.close()
  }

  /** During a turn the last plan is used again, until a setting or the model changes. @param {Selection} [switchTo] */
  async plan(switchTo) {
    const { bridge, agent, enforced } = this
    const policy = bridge.policyFile.current() // a new policy raises the revision
    // Without its events a tracker could wait for a reply for ever, and hold compaction back.
    const engine = bridge.faults.has('events', agent.id) ? 'fault' : bridge.engines.adopt(agent)
    if (!switchTo && enforced?.revision === bridge.revision && enforced.plan.control?.engine === engine)
      return enforced.plan
    this.latestPlan = await planFor({ ctx: bridge.ctx, catalogue: bridge.catalogue, policy }, agent, engine, switchTo)
    return this.latestPlan
  }

  /** @param {EngineCall} call */
  async planFor({ when, switchTo }) {
    this.wasAsked = true
    this.bridge.policyFile.current()
    const { revision } = this.bridge
    const plan = await this.plan(switchTo)
    if (when === 'step') this.enforced = { plan, revision }
    return plan
  }
}

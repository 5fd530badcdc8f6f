// Gives a session the tool that searches what has left its context, and the messages that the user sends back.
import { declaredBudgetOf } from '../dsh/budget.mjs'
import { Inbox } from '../dsh/inbox.mjs'
import { callsInStep, putsAway, RecallFacts } from '../dsh/recall-facts.mjs'
import { SessionTool } from '../dsh/session-tool.mjs'
import { sourcesOf } from '../dsh/sources.mjs'
import { keyOf } from '../models.mjs'
import { estimateText, sum } from '../tokens.mjs'
import { answer, FAILED, MOST_TOKENS, noticeOf, SCHEMA } from './answers.mjs'
import { Readers } from './reader.mjs'

const PART = 'recall'
/** A session can run on above its budget, and one short answer must not be refused there for ever. */
const LEAST_ROOM = 600

export class Recall {
  /** @param {import('../bridge.mjs').Bridge} bridge */
  constructor(bridge) {
    const { ctx, faults } = bridge
    this.bridge = bridge
    this.readers = new Readers(ctx)
    /** @type {WeakMap<Log, RecallFacts>} */
    this.facts = new WeakMap()
    /** The agents that had the tool before their current step started. @type {WeakSet<Agent>} */
    this.expecting = new WeakSet()
    /** The agents whose last request lacked it all the same. @type {WeakSet<Agent>} */
    this.missing = new WeakSet()
    /** By the id of the message. @type {Inbox<number>} */
    this.inbox = new Inbox(ctx, faults, PART)
    const definition = {
      ...SCHEMA,
      output: { schema: { type: 'string' }, render: (/** @type {any} */ _, text = '') => [{ type: 'text', text }] },
      isConcurrencySafe: () => true,
      presentCall: (/** @type {any} */ args) => ({
        card: 'generic',
        kind: args?.query ? 'search' : 'read',
        title: args?.query ? 'Search the earlier conversation' : `Read earlier message ${args?.id}`,
        rawInput: args?.query,
      }),
      execute: this.execute.bind(this),
    }
    this.tool = new SessionTool(ctx, definition, (agent) => this.review(agent))
  }

  /** Whether this session has the tool, or gets it with its next checkpoint or trim. @param {Agent} agent @param {{policy: Policy}} plan */
  isAvailable(agent, { policy }) {
    return policy.recall && !this.missing.has(agent) && (this.attempt(agent, () => this.mayHave(agent)) ?? false)
  }

  /** @param {Agent} agent */
  mayHave(agent) {
    return Boolean(this.bridge.trackers.get(agent.id)?.mayRecall()) && this.tool.suits(agent)
  }

  /** Work that succeeds clears a fault, but only a request can show that a missing tool is back. @template T @param {Agent} agent @param {() => T} work */
  attempt(agent, work) {
    return this.bridge.faults.attempt(PART, work, this.missing.has(agent) ? '' : agent.id)
  }

  /** @param {Log} log */
  factsOf(log) {
    const facts = this.facts.get(log) ?? new RecallFacts()
    this.facts.set(log, facts)
    return facts.read(log)
  }

  /** @param {Agent} agent @param {boolean} isBeforeStep */
  isDue(agent, isBeforeStep = false) {
    const { session } = agent
    const tracker = this.bridge.trackers.get(agent.id)
    if (!tracker) return false
    // A tool that came early stays, even if the compaction did not follow, since to take it back loses the cache again.
    const hasUse = this.tool.given.has(agent) || this.factsOf(session).hasPutAway || sourcesOf(session).length > 0
    return (hasUse || (isBeforeStep && tracker.compactsNext())) && this.mayHave(agent)
  }

  /** @param {Agent} agent @param {boolean} isBeforeStep */
  review(agent, isBeforeStep = false) {
    this.attempt(agent, () => this.tool.set(agent, this.isDue(agent, isBeforeStep)))
    if (!this.tool.given.has(agent)) this.expecting.delete(agent)
    else if (isBeforeStep) this.expecting.add(agent)
  }

  /** After a reply, whose request shows whether the tool really arrives. @param {Agent} agent */
  checkRequest(agent) {
    const { faults } = this.bridge
    if (this.expecting.has(agent) && this.tool.wasSent(agent) === false) {
      this.missing.add(agent)
      faults.add(PART, Object.assign(new Error('a request lacks the tool'), { code: 'NOT_IN_REQUEST' }), agent.id)
    } else if (this.missing.delete(agent)) faults.clear(PART, agent.id)
  }

  /** @param {Agent} agent @param {SessionEvent} event */
  observe(agent, event) {
    const isBeforeStep = event.type === 'turn/start' || event.type === 'step/end'
    if (isBeforeStep || putsAway(event)) this.review(agent, isBeforeStep)
    if (event.type === 'assistant/message') this.checkRequest(agent)
  }

  /** @param {unknown} args @param {{agent: Agent, signal: AbortSignal}} call */
  async execute(args, { agent, signal }) {
    const work = async () => {
      const share = (await this.roomOf(agent)) / Math.max(1, callsInStep(agent.session))
      const tokens = Math.min(MOST_TOKENS, Math.floor(share))
      return answer(await this.readers.of(agent.id, agent.session), args, tokens, signal).catch((error) => {
        if (!signal.aborted) throw error
      })
    }
    return (await this.bridge.faults.attemptAsync(PART, work, agent.id)) ?? FAILED
  }

  /** What one step may bring back: half of the space that is left, and too little to refill the session. @param {Agent} agent */
  async roomOf(agent) {
    const tracker = this.bridge.trackers.get(agent.id)
    if (!tracker) return Infinity
    const { capacity, model, limits } = await tracker.plan()
    const budget = Math.min(declaredBudgetOf(capacity), this.bridge.catalogue.refusedAt.get(keyOf(model)) ?? Infinity)
    return Math.max(
      LEAST_ROOM,
      Math.min((budget - (tracker.usage.measure() ?? 0)) / 2, (limits?.trigger ?? budget) / 4),
    )
  }

  /**
   * The agent gets the message with its next step.
   * @param {Agent} agent
   * @param {import('./archive.mjs').Archive} archive
   * @param {import('./archive.mjs').Entry} entry
   */
  async send(agent, archive, entry) {
    const room = await this.roomOf(agent)
    const others = this.inbox.waiting(agent).filter((id) => id !== entry.id)
    const most = Math.max(0, Math.floor(room - sum(others.map((id) => estimateText(archive.find(id)?.text ?? '')))))
    const tokens = estimateText(entry.text)
    if (tokens > most) return { status: 'too_large', tokens, max_tokens: most }
    this.inbox.give(agent, entry.id, noticeOf(archive, entry))
    this.bridge.feed.touch(agent.id)
    return { status: 'waiting', tokens }
  }

  /** @param {Agent} agent */
  describe(agent) {
    const read = () => ({
      has_recall: this.isDue(agent) && !this.missing.has(agent),
      recall_searches: this.factsOf(agent.session).searches,
      recall_waiting: this.inbox.waiting(agent),
    })
    return this.attempt(agent, read)
  }

  /** @param {Agent} agent */
  forget(agent) {
    this.readers.drop(agent.id)
    this.tool.withdraw(agent)
  }

  close() {
    this.readers.close()
    this.tool.close()
  }
}

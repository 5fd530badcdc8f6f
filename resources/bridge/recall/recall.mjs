// Gives a session the tool that searches what has left its context, and the messages that the user sends back.
import { declaredBudgetOf } from '../dsh/budget.mjs'
import { Inbox } from '../dsh/inbox.mjs'
import { callsInStep, putsAway, RecallFacts } from '../dsh/recall-facts.mjs'
import { SessionTool } from '../dsh/session-tool.mjs'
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
    this.readers = new Readers()
    /** @type {WeakMap<Log, RecallFacts>} */
    this.facts = new WeakMap()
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
    return policy.recall && (this.bridge.faults.attempt(PART, () => this.tool.suits(agent), agent.id) ?? false)
  }

  /** @param {Log} log */
  factsOf(log) {
    const facts = this.facts.get(log) ?? new RecallFacts()
    this.facts.set(log, facts)
    return facts.read(log)
  }

  /** @param {Agent} agent */
  isDue(agent) {
    return this.factsOf(agent.session).hasPutAway && this.bridge.policyFile.current().recall && this.tool.suits(agent)
  }

  /** @param {Agent} agent */
  review(agent) {
    this.bridge.faults.attempt(PART, () => this.tool.set(agent, this.isDue(agent)), agent.id)
  }

  /** @param {Agent} agent @param {SessionEvent} event */
  observe(agent, event) {
    if (putsAway(event)) this.review(agent)
  }

  /** @param {unknown} args @param {{agent: Agent, signal: AbortSignal}} call */
  async execute(args, { agent, signal }) {
    const work = async () => {
      const share = (await this.roomOf(agent)) / Math.max(1, callsInStep(agent.session))
      const tokens = Math.min(MOST_TOKENS, Math.floor(share))
      return answer(this.readers.of(agent.id, agent.session), args, tokens, signal).catch((error) => {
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
      has_recall: this.isDue(agent),
      recall_searches: this.factsOf(agent.session).searches,
      recall_waiting: this.inbox.waiting(agent),
    })
    return this.bridge.faults.attempt(PART, read, agent.id)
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

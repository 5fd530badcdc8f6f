// Gives an agent a message with its next step.
// DSH's own `agent.inject` is not used. It loses a waiting message on Stop, and one that arrives during the last
// reply of a turn makes the agent take another step. Here a message only joins a step that is starting anyway.
import { randomUUID } from 'node:crypto'
import { findLast } from './log.mjs'
import { HANDOFF_KIND } from './sources.mjs'

/**
 * @typedef {object} Notice
 * @property {string} kind names the sender in the log, and starts with `compact-tray-`
 * @property {string} title one short line, which DSH's chat shows
 * @property {string} text what the model reads
 */

/** @param {Notice} notice @returns {Message} */
export const messageOf = ({ kind, title, text }) => ({
  role: 'user',
  id: randomUUID(),
  source: { kind, form: 'notice', summary: title.toWellFormed() },
  content: [{ type: 'text', text: text.toWellFormed() }],
})

/**
 * Asks for messages before each step, after any compaction. They go before the user's prompt, and after all that the
 * provider has cached. A step can still be stopped before it logs them.
 * @param {Context} ctx
 * @param {import('../faults.mjs').Faults} faults
 * @param {string} part under which a fault is reported
 * @param {(agent: Agent, incoming: Message[]) => Message[] | Promise<Message[]>} messagesFor
 */
export function addToSteps(ctx, faults, part, messagesFor) {
  ctx.on('agent/pre-step', async (/** @type {any} */ { agent, step, messages }, /** @type {() => any} */ next) => {
    const decision = await next()
    const extend = async () => {
      if (decision.kind !== 'enter') return decision
      // DSH ends a turn whose messages have all been taken away, and one more message would keep it going.
      if (decision.messages.length === 0 && (step === 1 || messages.length > 0)) return decision
      const added = await messagesFor(agent, decision.messages)
      return added.length > 0 ? { ...decision, messages: [...added, ...decision.messages] } : decision
    }
    // A fault under the agent's own id says that a message never arrived, and a step that starts well must not clear it.
    return (await faults.attemptAsync(part, extend)) ?? decision
  })
}

/**
 * Messages that wait for an agent's next step. They outlast Stop, but not the closing of the session or of DSH.
 * @template Key
 */
export class Inbox {
  /** @param {Context} ctx @param {import('../faults.mjs').Faults} faults @param {string} part */
  constructor(ctx, faults, part) {
    /** `from` is the length of the log when the message was given. @type {WeakMap<Agent, Map<Key, {message: Message, from: number}>>} */
    this.queues = new WeakMap()
    addToSteps(ctx, faults, part, (agent) => [...this.queueOf(agent).values()].map(({ message }) => message))
  }

  /** A message that still waits under the same key is replaced. @param {Agent} agent @param {Key} key @param {Notice} notice */
  give(agent, key, notice) {
    this.queues.set(agent, this.queueOf(agent).set(key, { message: messageOf(notice), from: agent.session.seq }))
  }

  /** @param {Agent} agent @returns {Key[]} oldest first */
  waiting(agent) {
    return [...this.queueOf(agent).keys()]
  }

  /** A message has arrived once it is in the log. @param {Agent} agent */
  queueOf(agent) {
    const queue = this.queues.get(agent) ?? new Map()
    for (const [key, { message, from }] of queue) {
      /** @param {SessionEvent} event */
      const isIt = ({ type, data }) => type === 'user/message' && data.id === message.id
      if (findLast(agent.session, isIt, { from })) queue.delete(key)
    }
    return queue
  }
}

/** The seqs of the messages in the context, in their order. @param {Session} session @returns {number[]} */
export const contextOf = (session) => session.surface.nodes

/**
 * The text blocks of the last of these messages that is a checkpoint, a hand-off or a notice of one of these kinds.
 * @param {Log} log
 * @param {number[]} seqs
 * @param {string[]} kinds
 * @returns {string[]}
 */
export function blocksFrom(log, seqs, ...kinds) {
  const wanted = ['compact-checkpoint', HANDOFF_KIND, ...kinds]
  const seq = seqs.findLast((each) => wanted.includes(log.eventAt(each).data.source?.kind))
  /** @type {{text?: string}[]} */
  const blocks = seq === undefined ? [] : log.eventAt(seq).data.content
  return blocks.map(({ text }) => text ?? '')
}

/** DSH puts a block of its own before a checkpoint's blocks, and another after them. @param {string[]} texts */
export const withoutFrame = (texts) =>
  texts[0]?.endsWith('<compacted-summary>') && texts.at(-1) === '</compacted-summary>' ? texts.slice(1, -1) : texts

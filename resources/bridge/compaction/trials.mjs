// Finds out whether a smaller request would pass, by sending what a compaction would leave. Nothing is committed.
import { setTimeout as sleep } from 'node:timers/promises'
import { isForSize, isOverflow, kindOf, retryDelayOf } from '../dsh/failures.mjs'
import { checkpointMessageOf, scrambled, sendTrial } from '../dsh/trial.mjs'
import { estimateBlocks } from '../tokens.mjs'
import { nextStep } from './decision.mjs'
import { tokensOf } from './span.mjs'
import { HANG_UP_MS } from './traffic.mjs'

/** Where DSH would retry for ever, a failure is taken to last once it has come this often. */
export const LASTING = 8
/** A request is worth trying if it is within this share of the last one that was refused, in tokens or in messages. */
const SMALLER = 0.9
/** A session with fewer messages than this meets no limit on their number. */
const MANY_MESSAGES = 20
/** The smallest request that is tried has this beside the fixed part and the notes. */
const SMALLEST_REST = 2000

/** @typedef {import('./reading.mjs').Reading} Reading @typedef {import('./decision.mjs').Goal} Goal */

/** @param {Reading} reading */
const messagesOf = ({ prefix, nodes }) => [...prefix.messages, ...nodes.flatMap(({ message }) => message ?? [])]

/** @param {Reading} reading @param {Reading} refused */
const isSmaller = ({ tokens, nodes }, refused) =>
  tokens <= refused.tokens * SMALLER ||
  (refused.nodes.length >= MANY_MESSAGES && nodes.length <= refused.nodes.length * SMALLER)

/** @param {Reading} reading @param {Reading} original */
function keepsUnseen({ nodes }, original) {
  const kept = new Set(nodes.map(({ message }) => message))
  return original.nodes.every(({ seen, message, isCheckpoint }) => seen || isCheckpoint || kept.has(message))
}

export class Trials {
  /**
   * @param {Context} ctx
   * @param {import('./compactor.mjs').Compactor} compactor
   * @param {import('../dsh/failures.mjs').Failure} failure that of the agent's own request
   * @param {AbortSignal} signal
   */
  constructor(ctx, compactor, failure, signal) {
    this.ctx = ctx
    this.compactor = compactor
    this.failure = failure
    this.signal = signal
    /** Stock DSH would compact, however little that frees. */
    this.isOverflow = isOverflow(failure) || isForSize(failure) === 'yes'
  }

  /**
   * Tries what a compaction would leave. If that is refused, the smallest request shows whether any size passes, and
   * the search then goes down by halves.
   * @param {Reading} reading
   * @returns {Promise<Goal | null>} the goal whose result the provider takes
   */
  async findGoal(reading) {
    const { fixedTokens, leastTokens } = reading
    /** The smallest request that was refused, and the smallest of those that held all that the model has not seen. */
    let [refused, whole, wholeRefusal] = [reading, reading, this.failure]
    /** @param {Goal} goal @returns {Promise<{goal: Goal, left: Reading} | null>} */
    const attempt = async (goal) => {
      const left = await this.leftBy(reading, goal)
      if (!isSmaller(left, refused) && !(this.isOverflow && left.tokens < refused.tokens)) return null
      const refusal = await this.refusalOf(left)
      if (!refusal) return { goal, left }
      refused = left
      if (keepsUnseen(left, reading)) [whole, wholeRefusal] = [left, refusal]
      return null
    }
    const floor = leastTokens + SMALLEST_REST
    let found = await attempt({ kind: 'refused' })
    if (found && keepsUnseen(found.left, reading)) return found.goal
    const smallest = found ?? (await attempt({ kind: 'fit', limit: fixedTokens + floor }))
    if (!smallest) return null
    // So small a request may pass for what it leaves out: a text that a filter refuses, or another model's calls.
    // The size was the cause only if as large a request in other words meets the same refusal.
    const nodes = whole.nodes.map((node) =>
      node.isLocked || !node.message ? node : { ...node, message: scrambled(node.message) },
    )
    const refusal = this.isOverflow ? wholeRefusal : await this.refusalOf({ ...whole, nodes })
    if (!refusal || kindOf(refusal) !== kindOf(wholeRefusal)) return null
    for (let rest = (whole.tokens - fixedTokens) / 2; !found && rest > floor; rest /= 2)
      found = await attempt({ kind: 'fit', limit: fixedTokens + rest })
    return (found ?? smallest).goal
  }

  /** An error of another kind than the agent's tells nothing, so it is retried as DSH would. @param {Reading} request */
  async refusalOf(request) {
    const { ctx, signal } = this
    const { session } = this.compactor.session.agent
    const policy = ctx.get('llm').providerRetryPolicy(session.requestHeader().config.provider)
    for (let retries = 0; ; retries += 1) {
      const failure = await sendTrial(ctx, session, messagesOf(request), signal)
      // The next request must not be refused because the provider is still busy with this one.
      if (!failure) return sleep(HANG_UP_MS, null, { signal })
      const mayPass = kindOf(failure) !== kindOf(this.failure) && retries < LASTING
      const delay = mayPass ? retryDelayOf(policy, failure, retries) : null
      if (delay === null) return failure
      await sleep(delay, null, { signal })
    }
  }

  /** The session as the steps for a goal would leave it. Nothing is committed. @param {Reading} reading @param {Goal} goal */
  async leftBy(reading, goal) {
    const { steps, drafts } = this.compactor
    const summary = steps.summaryFor(drafts.ready)
    /** @param {import('./decision.mjs').Node} node @param {Message} message */
    const holding = (node, message) => ({
      ...node,
      message,
      tokens: estimateBlocks(message.content) * reading.scale,
      trimmable: 0,
    })
    /** @type {import('./decision.mjs').Step[]} */
    const done = []
    for (let left = reading; ; ) {
      const step = nextStep(left, goal, done)
      let { nodes } = left
      if (step.action === 'checkpoint') {
        const message = checkpointMessageOf(await steps.textsOf(left, step, summary))
        const plain = { ...nodes[0], opensCalls: 0, seen: true, returns: false, isReply: false, isCheckpoint: true }
        const returning = nodes.slice(0, step.cut).filter(({ returns }) => returns)
        nodes = [holding(plain, message), ...returning, ...nodes.slice(step.cut)]
      } else if (step.action === 'trim') {
        const copies = steps.trimmedCopiesOf(left, step.nodes)
        nodes = nodes.map((node) => {
          const content = copies.get(node.seq)
          return content && node.message ? holding(node, { ...node.message, content }) : node
        })
      } else {
        return left
      }
      left = { ...left, nodes, tokens: left.fixedTokens + tokensOf(nodes) }
      done.push(step)
    }
  }
}

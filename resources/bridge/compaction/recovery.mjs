// What follows a failed request that DSH has given up on. Where the failure does not tell whether the size was the
// cause, the bridge tries: the session shrinks only if the provider takes the smaller request, and refuses the
// original once more.
import { failureOf, isAboutTokens, isForSize, isOverflow } from '../dsh/failures.mjs'
import { checkpointMessageOf, isAccepted, scrambled } from '../dsh/trial.mjs'
import { estimateBlocks } from '../tokens.mjs'
import { untilAborted, withDeadline } from './deadline.mjs'
import { nextStep } from './decision.mjs'
import { tokensOf } from './span.mjs'

/** A request is worth trying if it is within this share of the last one that was refused, in tokens or in messages. */
const SMALLER = 0.9
/** A session with fewer messages than this meets no limit on their number. */
const MANY_MESSAGES = 20
/** The smallest request that is tried has this beside the fixed part and the notes. */
const SMALLEST_REST = 2000
const TRIAL_MS = 120_000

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

export class Recovery {
  /** @param {Pick<import('../bridge.mjs').Bridge, 'ctx' | 'catalogue'>} world @param {import('./compactor.mjs').Compactor} compactor */
  constructor(world, compactor) {
    this.world = world
    this.compactor = compactor
    /** The step in which the session last shrank after a refusal. */
    this.shrunkIn = ''
    /** The step whose request has been tried, and the goal whose result the provider took. @type {{step: string, status: number | null, goal: Goal | null} | null} */
    this.tried = null
  }

  /** @param {FailedRequest} failed @returns {Promise<boolean>} whether to send the request again */
  async recover({ failure: logged, turn, step: number, signal }) {
    const step = `${turn}/${number}`
    const { compactor, tried } = this
    const { control, ...rest } = await compactor.session.plan()
    const failure = failureOf(logged)
    const verdict = isForSize(failure)
    const mayShrink = control?.isDriven && control.stock.auto && control.stock.maxOverflowRetries > 0
    if (!mayShrink || verdict === 'no' || compactor.isBusy()) return false
    const plan = { ...rest, control }
    const reading = compactor.read(plan, true)
    if (!reading) return false
    /** @param {Goal} goal */
    const shrink = async (goal) => {
      Object.assign(this, { tried: null, shrunkIn: step })
      const { record } = await compactor.compact(plan, { when: 'overflow', signal }, { cause: 'overflow', goal })
      return Boolean(record?.ok)
    }
    if (isAboutTokens(failure)) this.world.catalogue.noteRefusal(plan.model, reading.tokens)
    // Where one compaction has not helped, no other may: a gateway's limit can be on something else in the request.
    if (verdict === 'yes' && this.shrunkIn !== step) return shrink({ kind: 'refused' })
    if (tried?.step === step) return tried.goal !== null && tried.status === failure.status && shrink(tried.goal)
    const finding = withDeadline(signal, TRIAL_MS, (limit) =>
      untilAborted(this.findGoal(reading, verdict === 'yes' || isOverflow(failure), limit), limit),
    )
    const goal = await finding.catch((error) => {
      if (signal.aborted || error?.code === 'TIMEOUT') return null
      throw error
    })
    if (goal && verdict === 'yes') return shrink(goal)
    this.tried = { step, status: failure.status, goal }
    return goal !== null
  }

  /**
   * Tries what a compaction would leave. If that is refused, the smallest request shows whether any size passes, and
   * the search then goes down by halves.
   * @param {Reading} reading
   * @param {boolean} triesAnyGain stock DSH would compact, however little that frees
   * @param {AbortSignal} signal
   * @returns {Promise<Goal | null>} the goal whose result the provider takes
   */
  async findGoal(reading, triesAnyGain, signal) {
    const { session } = this.compactor.session.agent
    const takes = (/** @type {Reading} */ request) => isAccepted(this.world.ctx, session, messagesOf(request), signal)
    const { fixedTokens, leastTokens } = reading
    /** The smallest request that was refused, and the smallest of those that held all that the model has not seen. */
    let [refused, whole] = [reading, reading]
    /** @param {Goal} goal @returns {Promise<{goal: Goal, left: Reading} | null>} */
    const attempt = async (goal) => {
      const left = await this.leftBy(reading, goal)
      if (!isSmaller(left, refused) && !(triesAnyGain && left.tokens < refused.tokens)) return null
      if (await takes(left)) return { goal, left }
      refused = left
      if (keepsUnseen(left, reading)) whole = left
      return null
    }
    const floor = leastTokens + SMALLEST_REST
    let found = await attempt({ kind: 'refused' })
    const smallest = found ?? (await attempt({ kind: 'fit', limit: fixedTokens + floor }))
    if (!smallest) return null
    for (let rest = (refused.tokens - fixedTokens) / 2; !found && rest > floor; rest /= 2)
      found = await attempt({ kind: 'fit', limit: fixedTokens + rest })
    const { goal, left } = found ?? smallest
    if (keepsUnseen(left, reading)) return goal
    // A filter may have refused the very text that was shortened. Then the same size passes in other words.
    const nodes = whole.nodes.map((node) =>
      node.seen || !node.message ? node : { ...node, message: scrambled(node.message) },
    )
    return (await takes({ ...whole, nodes })) ? null : goal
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

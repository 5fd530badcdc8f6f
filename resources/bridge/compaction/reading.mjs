// Reads one session into the plain data that a decision is made from.
import { expectedTokens, splitCheckpoint } from '../checkpoint/checkpoint.mjs'
import { budgetOf } from '../dsh/budget.mjs'
import { trimmableShare } from '../dsh/trim.mjs'

/**
 * @typedef {Pick<import('../sessions/tracker.mjs').Tracker, 'agent' | 'usage' | 'facts'>} Watched
 * @typedef {import('./decision.mjs').Reading & Surface & {plan: ControlledPlan}} Reading
 */

/** Half of a skill's instructions would mislead the agent. @param {Message | null} message */
const isSkill = (message) => message?.content[0]?.text?.startsWith('<skill_content name=')

/** @param {Plan} plan */
export const leastTokensOf = (plan) => expectedTokens({ plan, base: 0 })

/** @param {Plan} plan @returns {number} Infinity where none fires */
export const triggerOf = ({ blockedBy, limits }) => (blockedBy || !limits ? Infinity : limits.trigger)

/** @param {Watched} session @param {ControlledPlan} plan @param {boolean} [isInTurn] @returns {Reading} @throws if DSH's meter fails */
export function readSession({ usage, facts }, plan, isInTurn = false, surface = usage.surface()) {
  const { budget, cutOffAt } = budgetOf(plan, surface, facts.incomingTokens)
  const nodes = surface.nodes.map((node) => {
    // No checkpoint takes a skill that the model has not seen, so that one may be trimmed after all.
    const isSpared = node.isLocked || (node.seen && isSkill(node.message))
    return { ...node, trimmable: isSpared ? 0 : node.tokens * trimmableShare(plan.control.engine, node.message) }
  })
  return {
    ...surface,
    isInTurn,
    hasEdit: false,
    plan,
    nodes,
    budget,
    leastTokens: leastTokensOf(plan),
    trigger: triggerOf(plan),
    ownTail: plan.policy.retain_tokens,
    keepsTail: plan.control.keepsTail,
    isCutOff: surface.tokens > cutOffAt,
    isFresh: facts.isFreshlySummarised(),
  }
}

/** The checkpoint that the context holds, in its parts. @param {Session} session @param {SurfaceNode[]} nodes */
export function committedIn(session, nodes) {
  const node = nodes.findLast(({ isCheckpoint }) => isCheckpoint)
  const blocks = node && session.eventAt(node.seq - 1).data.summary
  if (!node || !Array.isArray(blocks)) return null
  const { summary, rest } = splitCheckpoint(blocks.map(({ text = '' }) => text))
  // A summary that does not say how far it goes stands for all that its checkpoint replaced.
  return { summary, rest, upTo: summary?.upTo ?? session.eventAt(node.seq - 1).data.shadowedRange.end }
}

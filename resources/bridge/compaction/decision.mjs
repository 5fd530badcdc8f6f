// What one compaction will do: nothing, a trim, a summary of a span, or whatever DSH would do by itself.
import { chooseCut, obstacleAt, tailBetweenTurns, tailOf, tokensOf, trimIsEnough } from './span.mjs'

/**
 * @typedef {{action: 'nothing', reason: string} | {action: 'as_dsh'} | {action: 'trim', nodes: SurfaceNode[]}
 *   | {action: 'summarise', cut: number, usesDraft: boolean}} Decision
 *
 * @typedef {object} Situation
 * @property {Surface} surface
 * @property {Pick<Limits, 'trigger' | 'tail'>} limits
 * @property {boolean} safeguards
 * @property {boolean} refused whether the last turn ended with a request that was too large for the provider
 * @property {{cut: number, checkpointTokens: () => number} | null} draft a summary made ahead, whose span still stands
 * @property {(message: Message | null) => number} trimmableShare
 */

/** @param {Surface} surface @param {number} cut @returns {Decision} */
function summariseUpTo({ nodes, tokens }, cut, refused = false) {
  const reason = obstacleAt(nodes, cut, refused ? tokens : Infinity)
  return reason ? { action: 'nothing', reason } : { action: 'summarise', cut, usesDraft: false }
}

/** @param {Surface} surface @param {NonNullable<Situation['draft']>} draft */
const leftBy = ({ tokens, nodes }, draft) => tokens - tokensOf(nodes.slice(0, draft.cut)) + draft.checkpointTokens()

/**
 * A draft is cut for the tail that there will be at its trigger. Before that, it would keep too little.
 * @param {Surface} surface
 * @param {NonNullable<Situation['draft']>} draft
 * @param {number} cut where a new summary would end
 * @param {number} tail
 */
const keepsTail = ({ nodes }, draft, cut, tail) => draft.cut <= cut || tokensOf(nodes.slice(draft.cut)) >= tail * 0.75

/** @param {Situation} situation @returns {Decision} */
export function atTrigger({ surface, limits: { trigger, tail }, safeguards, draft, trimmableShare }) {
  const { nodes, tokens } = surface
  const cut = chooseCut(nodes, tailOf(tail))
  if (draft && keepsTail(surface, draft, cut, tail)) {
    // A draft that leaves much is still used when a new summary would free hardly more.
    const gainOfNew = tokensOf(nodes.slice(draft.cut, cut))
    if (leftBy(surface, draft) <= (trigger * 2) / 3 || gainOfNew <= trigger / 10)
      return { action: 'summarise', cut: draft.cut, usesDraft: true }
  }
  if (!safeguards) return { action: 'as_dsh' }
  const span = nodes.slice(0, cut)
  if (trimIsEnough(span, { tokens, trigger }, trimmableShare)) return { action: 'trim', nodes: span }
  return summariseUpTo(surface, cut)
}

/** Compact now, `/compact`, the guard and a lowered threshold. @param {Situation} situation @param {boolean} wantsTail @returns {Decision} */
export function onRequest({ surface, limits, safeguards, refused, draft }, wantsTail) {
  const tail = tailBetweenTurns(wantsTail && safeguards ? limits.tail : 0, surface)
  const cut = chooseCut(surface.nodes, tail, safeguards && !refused)
  const freesEnough = draft && (draft.cut >= cut || tokensOf(surface.nodes.slice(draft.cut)) <= tail.most)
  if (freesEnough && keepsTail(surface, draft, cut, tail.wanted))
    return { action: 'summarise', cut: draft.cut, usesDraft: true }
  return summariseUpTo(surface, cut, refused)
}

/**
 * DSH tries a refused request only once more, so this leaves as little as it can.
 * @param {Situation} situation
 * @param {number} safeTokens a size that the provider is known to accept
 * @returns {Decision}
 */
export function onOverflow({ surface, safeguards, draft }, safeTokens) {
  if (draft && leftBy(surface, draft) <= safeTokens) return { action: 'summarise', cut: draft.cut, usesDraft: true }
  return safeguards ? summariseUpTo(surface, chooseCut(surface.nodes, tailOf(0), false), true) : { action: 'as_dsh' }
}

/** How far below the trigger the summary starts. @param {Situation['limits']} limits */
export const leadOf = ({ trigger, tail }) => Math.min(tail, trigger / 5)

/** @param {Situation} situation @returns {number | null} the cut that the trigger will need, or null if it will need no summary */
export function cutAhead({ surface, limits, safeguards, trimmableShare }) {
  const { nodes, tokens } = surface
  const { trigger, tail } = limits
  const toCome = Math.max(0, trigger - tokens)
  const cut = chooseCut(nodes, { wanted: tail - toCome, most: tailOf(tail).most - toCome })
  // The step that reaches the trigger passes it by some way, and a trim that then fell short would mean a wait.
  const expected = Math.max(tokens, trigger + leadOf(limits) / 4)
  if (safeguards && trimIsEnough(nodes.slice(0, cut), { tokens: expected, trigger }, trimmableShare)) return null
  return obstacleAt(nodes, cut) ? null : cut
}

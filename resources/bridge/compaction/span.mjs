// Where a session is cut: what lies before the cut is summarised or trimmed, and the tail after it is kept.
import { sum } from '../tokens.mjs'

/** The step at the tail's edge stays whole if the tail grows no more than this by it. A larger one is summarised. */
const EDGE_ALLOWANCE = 1.25
/** Summarising less than this costs a call and frees nothing. */
const SMALLEST_SPAN = 1000
const TRIM_LEAVES_AT_MOST = 0.6
/** A checkpoint with this share of a refused request was made for a larger window. */
const OUTGROWN_SHARE = 0.25

/** @typedef {{wanted: number, most: number}} Tail */

/** @param {SurfaceNode[]} nodes */
export const tokensOf = (nodes) => sum(nodes.map((node) => node.tokens))

/** @param {number} wanted @returns {Tail} */
export const tailOf = (wanted, limit = Infinity) => ({ wanted, most: Math.min(wanted * EDGE_ALLOWANCE, limit) })

/** Small enough that Compact now always frees room. @param {number} tail @param {Pick<Surface, 'tokens' | 'fixedTokens'>} size */
export const tailBetweenTurns = (tail, { tokens, fixedTokens }) =>
  tailOf(Math.max(0, Math.min(tail, (tokens - fixedTokens) / 3)), tokens / 3)

/**
 * The last step, and whatever the model has not seen, are kept however large they are.
 * @param {SurfaceNode[]} nodes
 * @param {Tail} tail
 * @param {boolean} sparesUnseen false only to recover from an overflow
 * @returns {number} the index of the first node kept. No tool call is ever parted from its result
 */
export function chooseCut(nodes, { wanted, most }, sparesUnseen = true) {
  const total = tokensOf(nodes)
  const cuts = []
  let [openCalls, before] = [0, 0]
  for (const [index, node] of nodes.entries()) {
    if (openCalls === 0) cuts.push({ index, kept: total - before })
    if (sparesUnseen && !node.seen) break
    openCalls += node.opensCalls
    before += node.tokens
  }
  let cut = cuts.pop() ?? { index: 0, kept: total }
  for (const earlier of cuts.reverse()) {
    if (cut.kept >= wanted || earlier.kept > most) break
    cut = earlier
  }
  return cut.index
}

/**
 * @param {SurfaceNode[]} nodes
 * @param {number} cut
 * @param {number} refusedTokens the size of the request, if the provider has refused it
 * @returns {'unseen' | 'too_small' | null} why not to summarise up to here
 */
export function obstacleAt(nodes, cut, refusedTokens = Infinity) {
  const shrinks = (/** @type {SurfaceNode} */ node) =>
    !node.isCheckpoint || node.tokens > refusedTokens * OUTGROWN_SHARE
  if (tokensOf(nodes.slice(0, cut).filter(shrinks)) >= SMALLEST_SPAN) return null
  return tokensOf(nodes.filter((node) => !node.seen)) >= SMALLEST_SPAN ? 'unseen' : 'too_small'
}

/**
 * A trim costs the provider's cache as a summary does, so one that leaves little room is not worth it.
 * @param {SurfaceNode[]} span
 * @param {{tokens: number, trigger: number}} size
 * @param {(message: Message | null) => number} trimmableShare
 */
export function trimIsEnough(span, { tokens, trigger }, trimmableShare) {
  const saving = sum(span.map((node) => node.tokens * trimmableShare(node.message)))
  return tokens - saving <= trigger * TRIM_LEAVES_AT_MOST
}

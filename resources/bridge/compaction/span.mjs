// Where a session is cut: what lies before the cut is summarised or trimmed, and the tail after it is kept.
import { sum } from '../tokens.mjs'

/** The step at the tail's edge stays whole if the tail grows no more than this by it. A larger one is summarised. */
const EDGE_ALLOWANCE = 1.25

/** @typedef {{wanted: number, most: number}} Tail */

/** @param {SurfaceNode[]} nodes */
export const tokensOf = (nodes) => sum(nodes.map((node) => node.tokens))

/** @param {number} wanted @returns {Tail} */
export const tailOf = (wanted, limit = Infinity) => ({ wanted, most: Math.min(wanted * EDGE_ALLOWANCE, limit) })

/** Small enough that Compact now always frees room. @param {number} tail @param {Pick<Surface, 'tokens' | 'fixedTokens'>} size */
export const tailBetweenTurns = (tail, { tokens, fixedTokens }) =>
  tailOf(Math.max(0, Math.min(tail, (tokens - fixedTokens) / 3)), tokens / 3)

/**
 * The last step is kept however large it is. So is whatever the model has not seen, unless `takesUnseen` is set.
 * @param {SurfaceNode[]} nodes
 * @param {Tail} tail
 * @returns {number} the index of the first node kept. No tool call is ever parted from its result
 */
export function chooseCut(nodes, { wanted, most }, takesUnseen = false) {
  const total = tokensOf(nodes)
  const lastOwn = nodes.findLastIndex((node) => !node.returns && !node.isNotice)
  const cuts = []
  let [openCalls, before] = [0, 0]
  for (const [index, node] of nodes.entries()) {
    // A new notice stays with the prompt after it, or with the results before it.
    const partsNotice = index > lastOwn || (nodes[index - 1]?.isNotice && !nodes[index - 1].seen)
    if (openCalls === 0 && !node.returns && !partsNotice) cuts.push({ index, kept: total - before })
    if (!takesUnseen && !node.seen && !node.returns) break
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

/** @param {SurfaceNode[]} nodes */
export const lastStepOf = (nodes) => nodes.slice(chooseCut(nodes, tailOf(0), true))

/** The median growth from one reply to the next, over the latest few. @param {SurfaceNode[]} nodes */
export function usualStepOf(nodes) {
  const starts = nodes.flatMap((node, index) => (node.isReply ? index : [])).slice(-5)
  const sizes = starts.map((start, index) => tokensOf(nodes.slice(start, starts[index + 1])))
  return sizes.sort((a, b) => a - b)[Math.floor(sizes.length / 2)] ?? 0
}

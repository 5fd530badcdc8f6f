// Where a session is cut: a checkpoint replaces what lies before the cut, and the tail after it is kept.
import { sum } from '../tokens.mjs'

/** The step at the tail's edge stays whole if the tail grows no more than this by it. */
export const EDGE_ALLOWANCE = 1.25

/** @param {SurfaceNode[]} nodes */
export const tokensOf = (nodes) => sum(nodes.map((node) => node.tokens))

/**
 * The last step is kept however large it is. So is whatever the model has not seen. But no locked node is kept, since
 * its model would refuse it after a checkpoint, and the user may switch back to that model.
 * @param {SurfaceNode[]} nodes
 * @param {number} tail the tokens to keep
 * @returns {number} the index of the first node kept. No tool call is ever parted from its result
 */
export function chooseCut(nodes, tail) {
  const total = tokensOf(nodes)
  const lastOwn = nodes.findLastIndex((node) => !node.returns && !node.isNotice)
  const cuts = []
  let [openCalls, before] = [0, 0]
  for (const [index, node] of nodes.entries()) {
    // A new notice stays with the prompt after it, or with the results before it.
    const partsNotice = index > lastOwn || (nodes[index - 1]?.isNotice && !nodes[index - 1].seen)
    if (openCalls === 0 && !node.returns && !partsNotice) cuts.push({ index, kept: total - before })
    if (!node.seen && !node.returns && !node.isCheckpoint) break
    openCalls += node.opensCalls
    before += node.tokens
  }
  let cut = cuts.pop() ?? { index: 0, kept: total }
  for (const earlier of cuts.reverse()) {
    if (cut.kept >= tail || earlier.kept > tail * EDGE_ALLOWANCE || nodes[earlier.index].isLocked) break
    cut = earlier
  }
  return nodes[cut.index]?.isLocked ? nodes.length : cut.index
}

/** Where the part ends that the provider has cached, and that has no call without its result. @param {SurfaceNode[]} nodes */
export function endOfSeen(nodes) {
  const last = nodes.findLastIndex((node) => node.isReply || node.isCheckpoint)
  return last >= 0 && nodes[last].opensCalls > 0 ? last : last + 1
}

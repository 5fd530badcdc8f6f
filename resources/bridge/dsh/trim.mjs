// Has DSH cut the middle out of long tool results.
import { estimateBlocks } from '../tokens.mjs'

/** @type {WeakMap<object, number>} */
const savings = new WeakMap()

export class Trimmer {
  /** @param {Agent} agent @param {Engine} engine @param {boolean} canRecall */
  constructor(agent, engine, canRecall) {
    this.agent = agent
    this.pruner = engine.ctx.get('toolResultPruner')
    this.canRecall = canRecall
  }

  /** The share of this message that a trim would remove. @param {Message | null} message */
  trimmableShare(message) {
    if (message?.role !== 'tool' || !this.pruner) return 0
    if (!savings.has(message)) {
      const trimmed = this.pruner.pruneContent(message.content)
      savings.set(message, trimmed ? 1 - estimateBlocks(trimmed) / estimateBlocks(message.content) : 0)
    }
    return savings.get(message) ?? 0
  }

  /** DSH trims every tool result that a session lists, so it gets a stand-in that lists only these. @param {SurfaceNode[]} nodes */
  trim(nodes) {
    const { session } = this.agent
    this.pruner?.pruneSession({
      surface: { nodes: nodes.map(({ seq }) => seq) },
      eventAt: (/** @type {number} */ seq) => session.eventAt(seq),
      deriveEventMessage: (/** @type {SessionEvent} */ event) => session.deriveEventMessage(event),
      append: (/** @type {unknown[]} */ ...args) => session.append(...args),
    })
  }
}

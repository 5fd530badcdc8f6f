// Has DSH cut the middle out of long tool results.
import { estimateBlocks } from '../tokens.mjs'
import { plainTextOf, resultTextAt, TOOL_NAME } from './logged-message.mjs'
import { estimateMessage } from './surface.mjs'

/** @type {WeakMap<object, number>} */
const savings = new WeakMap()

/** @param {number} id @param {number} offset */
const pointerTo = (id, offset) => ({
  type: 'text',
  text: `\n[The middle of this result was removed. ${TOOL_NAME} with {"id": ${id}, "offset": ${offset}} reads it.]`,
})
const POINTER_TOKENS = estimateBlocks([pointerTo(10_000, 4096)])

/** Half of a skill's instructions would mislead the agent, so a trim spares one where it can. @param {Message | null} message */
const isSkill = (message) => message?.content[0]?.text?.startsWith('<skill_content name=')

/** @param {string} whole @param {string} trimmed @returns {number} where they first differ */
function cutOf(whole, trimmed) {
  let offset = 0
  while (offset < trimmed.length && whole[offset] === trimmed[offset]) offset += 1
  return offset
}

export class Trimmer {
  /** @param {Agent} agent @param {Engine} engine @param {boolean} canRecall */
  constructor(agent, engine, canRecall) {
    this.agent = agent
    this.pruner = engine.ctx.get('toolResultPruner')
    this.canRecall = canRecall
  }

  /** The share of this message that a trim would remove. @param {Message | null} message */
  trimmableShare(message, takesSkill = false) {
    if (message?.role !== 'tool' || !this.pruner || (isSkill(message) && !takesSkill)) return 0
    if (!savings.has(message)) {
      const trimmed = this.pruner.pruneContent(message.content)
      savings.set(message, trimmed ? 1 - estimateBlocks(trimmed) / estimateBlocks(message.content) : 0)
    }
    const share = savings.get(message) ?? 0
    return share && this.canRecall ? Math.max(0, share - POINTER_TOKENS / estimateMessage(message)) : share
  }

  /** DSH trims every tool result that a session lists, so it gets a stand-in that lists only these. @param {SurfaceNode[]} nodes */
  trim(nodes) {
    const { session } = this.agent
    this.pruner?.pruneSession({
      surface: { nodes: nodes.map(({ seq }) => seq) },
      eventAt: (/** @type {number} */ seq) => session.eventAt(seq),
      deriveEventMessage: (/** @type {SessionEvent} */ event) => session.deriveEventMessage(event),
      append: (/** @type {string} */ type, /** @type {any} */ data, /** @type {any[]} */ ...rest) => {
        const isCopy = this.canRecall && data.message?.role === 'tool'
        return session.append(type, isCopy ? this.withPointer(data, rest[0].sourceEventSeqs[0]) : data, ...rest)
      },
    })
  }

  /** @param {{message: Message}} data a trimmed copy @param {number} id the whole result */
  withPointer(data, id) {
    const offset = cutOf(resultTextAt(this.agent.session, id), plainTextOf(data.message.content))
    const content = [...data.message.content, pointerTo(id, offset)]
    // With no room under DSH's limit for the pointer, the copy would be trimmed again and again.
    return this.pruner.pruneContent(content) ? data : { ...data, message: { ...data.message, content } }
  }
}

// Has DSH replace tool results: with their two ends, or with a line. DSH allows that only inside a turn.
import { estimateBlocks } from '../tokens.mjs'
import { TOOL_NAME } from './calls.mjs'
import { plainTextOf } from './logged-message.mjs'
import { viewOf } from './session-engine.mjs'
import { estimateMessage } from './surface.mjs'

/** @type {WeakMap<object, number>} */
const shares = new WeakMap()
const POINTER_TOKENS = 40
const SMALL_RESULT_TOKENS = 250

/** @param {string} whole @param {string} trimmed @returns {number} where they first differ */
function cutOf(whole, trimmed) {
  let offset = 0
  while (offset < trimmed.length && whole[offset] === trimmed[offset]) offset += 1
  return offset
}

/** @param {Engine} engine */
const prunerOf = (engine) => engine.ctx.get('toolResultPruner')

/** The share of this message that a trim would remove. @param {Engine} engine @param {Message | null} message */
export function trimmableShare(engine, message) {
  // No trim shortens a result this small, and asking DSH about thousands of them would stall it.
  if (message?.role !== 'tool' || estimateMessage(message) < SMALL_RESULT_TOKENS) return 0
  if (!shares.has(message)) {
    const trimmed = prunerOf(engine)?.pruneContent(message.content)
    shares.set(message, trimmed ? 1 - (estimateBlocks(trimmed) + POINTER_TOKENS) / estimateBlocks(message.content) : 0)
  }
  return Math.max(0, shares.get(message) ?? 0)
}

/** @param {Engine} engine @param {SurfaceNode} node @param {boolean} canRecall @returns {any[]} the blocks of its trimmed copy */
export function trimmedContentOf(engine, { message, origin }, canRecall) {
  const pruner = prunerOf(engine)
  const content = message?.content ?? []
  const trimmed = pruner.pruneContent(content)
  const offset = cutOf(plainTextOf(content), plainTextOf(trimmed))
  const text = `\n[The middle of this result was removed. If ${TOOL_NAME} is among your tools, it reads it with {"id": ${origin}, "offset": ${offset}}.]`
  const pointing = [...trimmed, { type: 'text', text }]
  // With no room under DSH's limit for the pointer, the copy would be trimmed again and again.
  return canRecall && !pruner.pruneContent(pointing) ? pointing : trimmed
}

/** @param {Engine} engine @param {Session} session @param {Map<number, any[]>} contents the new blocks, by the seq of the result */
export function replaceResults(engine, session, contents) {
  const pruner = prunerOf(engine)
  if (!pruner) throw new Error('this DSH has no toolResultPruner service')
  for (const [seq, content] of contents) {
    // DSH replaces every result that a session lists, so it gets a stand-in that lists only this one.
    viewOf(pruner[Symbol.for('cordis.original')] ?? pruner, { pruneContent: () => content }).pruneSession({
      surface: { nodes: [seq] },
      eventAt: (/** @type {number} */ at) => session.eventAt(at),
      deriveEventMessage: (/** @type {SessionEvent} */ event) => session.deriveEventMessage(event),
      append: (/** @type {any[]} */ ...args) => session.append(...args),
    })
  }
}

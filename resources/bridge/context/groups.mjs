// What fills a session's context, in groups that add up to its usage.
import { originOfMessage, originOfResult, originsOfTools, resultsOf } from '../dsh/origins.mjs'
import { estimateMessage } from '../dsh/surface.mjs'
import { estimateBlocks, estimateText, sum } from '../tokens.mjs'

/** @typedef {{kind: string, name: string, tokens: number}} Group */

/** Largest first, in whole tokens that add up to `total`. @param {Group[]} parts @param {number} total @returns {Group[]} */
function merged(parts, total) {
  const groups = [...Map.groupBy(parts, ({ kind, name }) => `${kind} ${name}`).values()].map((same) => ({
    ...same[0],
    tokens: Math.round(sum(same.map(({ tokens }) => tokens))),
  }))
  /** @param {Group} a @param {Group} b */
  const bySize = (a, b) => b.tokens - a.tokens
  const [largest] = groups.sort(bySize)
  if (largest) largest.tokens += Math.round(total) - sum(groups.map(({ tokens }) => tokens))
  return groups.filter(({ tokens }) => tokens > 0).sort(bySize)
}

/** The provider counts only the whole, so the fixed part is shared out by estimate. @param {Surface} surface @returns {Group[]} */
function fixedPartsOf({ prefix, nodes, fixedTokens }) {
  const tools = /** @type {{name: string}[]} */ (prefix.tools ?? [])
  const messages = [...prefix.messages, ...nodes.flatMap(({ returns, message }) => (returns && message) || [])]
  const parts = [
    ...originsOfTools(tools.map(({ name }) => name)).map((origin, index) => ({
      ...origin,
      tokens: estimateText(JSON.stringify(tools[index])),
    })),
    ...messages.map((message) => ({ ...originOfMessage(message), tokens: estimateMessage(message) })),
  ]
  const scale = fixedTokens / sum(parts.map(({ tokens }) => tokens))
  return parts.map((part) => ({ ...part, tokens: part.tokens * scale }))
}

/** @param {Message} message @param {number} tokens @returns {Group[]} */
function partsOfReply({ content }, tokens) {
  const thoughts = content.filter(({ type }) => type === 'reasoning')
  const reasoning = thoughts.length > 0 ? (tokens * estimateBlocks(thoughts)) / estimateBlocks(content) : 0
  return [
    { kind: 'replies', name: '', tokens: tokens - reasoning },
    { kind: 'reasoning', name: '', tokens: reasoning },
  ]
}

/** What no compaction removes. @param {Surface} surface */
export const fixedGroupsOf = (surface) => merged(fixedPartsOf(surface), surface.fixedTokens)

/** @param {Surface} surface */
export function groupsOf(surface) {
  const results = resultsOf(surface)
  const counted = new Set(results.map(({ node }) => node))
  const others = surface.nodes.flatMap((node) => {
    const { message, tokens, isReply } = node
    if (!message || counted.has(node)) return []
    return isReply ? partsOfReply(message, tokens) : { ...originOfMessage(message), tokens }
  })
  const ofResults = results.map(({ node, tool }) => ({ ...originOfResult(tool), tokens: node.tokens }))
  return merged([...fixedPartsOf(surface), ...others, ...ofResults], surface.tokens)
}

// The tool results that the user can put away, and what putting some away would do.
import { TOOL_NAME } from '../dsh/calls.mjs'
import { isPutAway, kindAt, labelOf, PUT_AWAY_MARK, resultsOf } from '../dsh/origins.mjs'
import { sum } from '../tokens.mjs'

/** @typedef {import('../dsh/origins.mjs').Result} Result */
/** @typedef {{status: 'refused', reason: string, id: number | null}} Refusal */

/** About what the line that stands for a result takes. */
export const LINE_TOKENS = 50

/** @param {string} reason @param {number | null} [id] @returns {Refusal} */
export const refusal = (reason, id = null) => ({ status: 'refused', reason, id })

/** A result's id is the one that recall knows it by, which a trim does not change. @param {Result} result */
export const idOf = ({ node }) => node.origin

/** Oldest first. @param {Surface} surface */
export const itemsOf = (surface) => resultsOf(surface).filter((result) => !result.node.isLocked && !isPutAway(result))

/** @param {Log} log @param {Result} result */
export const describeItem = (log, result) => ({
  id: idOf(result),
  label: labelOf(log, result),
  tokens: Math.round(result.node.tokens),
  at: log.eventAt(idOf(result)).time,
})

/** Why an id is not among the items. @param {Log} log @param {Surface} surface @param {number} id */
export function whyNoItem(log, surface, id) {
  const kind = kindAt(log, id)
  if (kind === 'unknown') return 'unknown'
  if (kind === 'other') return 'not_a_result'
  const result = resultsOf(surface).find((each) => idOf(each) === id)
  return result && !isPutAway(result) ? 'locked' : 'already_put_away'
}

/** The results of the latest step that still has any, so that a second try reaches further back. @param {Result[]} items */
export const lastStepOf = (items) => items.filter(({ replySeq }) => replySeq === items.at(-1)?.replySeq)

/**
 * A provider's cache ends at the first change, so it reads all that follows again, once.
 * @param {Surface} surface
 * @param {Result[]} chosen
 * @param {Result[]} waiting those whose loss of the cache the user has accepted already
 * @param {boolean} bringsTool whether the tool for looking things up arrives with them, at the start of the request
 */
export function effectOf({ nodes, fixedTokens }, chosen, waiting, bringsTool) {
  /** @param {Result[]} results */
  const uncachedBy = (results) => {
    const leaving = new Set(results.map(({ node }) => node))
    const first = nodes.findIndex((node) => leaving.has(node))
    if (first < 0) return 0
    const cached = nodes.slice(bringsTool ? 0 : first).filter((node) => node.seen && !leaving.has(node))
    return (bringsTool ? fixedTokens : 0) + sum(cached.map(({ tokens }) => tokens))
  }
  return {
    ids: chosen.map(idOf),
    freed_tokens: Math.round(sum(chosen.map(({ node }) => Math.max(0, node.tokens - LINE_TOKENS)))),
    uncached_tokens: Math.round(Math.max(0, uncachedBy([...chosen, ...waiting]) - uncachedBy(waiting))),
  }
}

/**
 * What the agent reads in the place of a result.
 * @param {Log} log
 * @param {Result} result
 * @param {{canRecall: boolean, wasRefused: boolean}} facts
 */
export function lineFor(log, result, { canRecall, wasRefused }) {
  const { id, label, tokens } = describeItem(log, result)
  const cause = wasRefused ? ' The provider refused the requests that held it, and may do so again if you read it.' : ''
  // The line outlasts the tool, which goes when the bridge is disconnected.
  const way = canRecall ? ` If ${TOOL_NAME} is among your tools, {"id": ${id}} reads it.` : ''
  return `${PUT_AWAY_MARK} the result of ${JSON.stringify(label)}, about ${tokens} tokens.${way}${cause}]`.toWellFormed()
}

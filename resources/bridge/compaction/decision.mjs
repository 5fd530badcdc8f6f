// The next step for a session: a checkpoint, a trim, a corrected summary, or nothing. Every function here is pure.
import { TAIL } from '../policy/limits.mjs'
import { sum } from '../tokens.mjs'
import { chooseCut, tokensOf } from './span.mjs'

/** A background summary starts at this share of the trigger. */
export const AHEAD_SHARE = 0.8
export const USUAL_SUMMARY_TOKENS = 2000
/** Freeing less than this loses the provider's cache and gains nothing. */
export const SMALLEST_GAIN = 1000
/** A checkpoint is smaller than its span by at least DSH's own words around it, twice over. */
const LEAST_SHRINK = 300
const LEAST_CHECKPOINT = 500
/** The tail and the checkpoint come to a third of their base, so this base fills half of the room that there is. */
const BASE_PER_FREE_TOKEN = 1.5
/** A session that cannot get below this share of its trigger would be compacted again within a few steps. */
export const INEFFECTIVE_SHARE = 0.9
/** Such a session is compacted only when that frees this share of it. */
export const GAIN_WHILE_PAUSED = 1 / 4
/** A refusal does not tell the real limit, so the session aims for this share of the size that was refused. */
const AFTER_REFUSAL = 0.8
/** Sizes are partly estimates, so a session that does not fit aims for this share of the limit. */
const MARGIN = 0.9

/**
 * @typedef {SurfaceNode & {trimmable: number}} Node `trimmable` is the tokens that a trim would remove
 *
 * @typedef {object} Reading one session at one moment
 * @property {Node[]} nodes
 * @property {number} tokens
 * @property {number} fixedTokens what no compaction frees
 * @property {number} leastTokens the smallest useful checkpoint, notes included
 * @property {number} trigger Infinity where none fires
 * @property {number | null} ownTail the tail that the user has set
 * @property {boolean} keepsTail
 * @property {number} budget the size that the model is declared to take, beside the messages that are coming
 * @property {boolean} isCutOff the next reply would be cut off, with no refusal to tell of it
 * @property {boolean} isFresh no reply has come since the last checkpoint
 * @property {boolean} isInTurn
 * @property {boolean} hasEdit the user has edited a summary that is not committed yet, and that fits
 *
 * @typedef {{kind: 'step' | 'refused' | 'correction'} | {kind: 'request', tail: boolean} | {kind: 'fit', limit: number}} Goal
 *   `step` comes before each request, `refused` after one that was too large, and `request` from the user or the guard
 *
 * @typedef {{action: 'checkpoint', cut: number, base: number, most: number}} CheckpointStep
 *   It replaces the nodes before `cut` with at most `most` tokens. `base` is what the outline's share is of
 * @typedef {CheckpointStep | {action: 'trim', nodes: Node[]} | {action: 'correct'} | {action: 'nothing', reason: string}} Step
 */

/** Whether no compaction can bring the session below its trigger. @param {Pick<Reading, 'fixedTokens' | 'leastTokens' | 'trigger'>} reading */
export const isPaused = ({ fixedTokens, leastTokens, trigger }) =>
  fixedTokens + leastTokens >= trigger * INEFFECTIVE_SHARE

/** What a checkpoint would put away. An earlier checkpoint is only written again. @param {Node[]} nodes */
const historyIn = (nodes) => tokensOf(nodes.filter((node) => !node.isCheckpoint))

/** @param {Node[]} nodes */
const leftByTrim = (nodes) => sum(nodes.map((node) => node.tokens - node.trimmable))

/** No shrinking helps where the fixed part, or a paste that is coming, fills the model alone. @param {Reading} reading */
const reachableBudget = ({ budget, fixedTokens }) => (budget > fixedTokens + SMALLEST_GAIN ? budget : Infinity)

/** The size above which the session may not be left. @param {Reading} reading @param {Goal} goal @param {Step[]} done */
function limitOf(reading, goal, done) {
  const { tokens, trigger, isCutOff } = reading
  if (goal.kind === 'fit') return goal.limit
  // Below the trigger the provider is left to refuse, since it may take more than is declared.
  if (goal.kind === 'step' && done.length === 0 && tokens < trigger && !isCutOff) return Infinity
  if (goal.kind !== 'refused') return reachableBudget(reading)
  // After one step the request is sent again, and the provider says whether that was enough.
  return done.length === 0 ? Math.min(reachableBudget(reading), tokens * AFTER_REFUSAL) : Infinity
}

/** The tokens that stay word for word. @param {Pick<Reading, 'tokens' | 'fixedTokens' | 'ownTail'>} reading @param {number} base */
export function tailOf({ tokens, fixedTokens, ownTail }, base) {
  const wanted = ownTail === null ? Math.min(base * TAIL.share, TAIL.most) : Math.min(ownTail, base / 3)
  return Math.max(0, Math.min(wanted, (tokens - fixedTokens) / 3))
}

/**
 * @param {Reading} reading
 * @param {number} limit
 * @param {'tail' | 'last_step' | 'nothing'} keeps
 * @returns {CheckpointStep}
 */
function checkpointOf(reading, limit, keeps) {
  const { nodes, tokens, fixedTokens, leastTokens, trigger } = reading
  const lastStep = keeps === 'nothing' ? nodes.length : chooseCut(nodes, 0)
  const underLimit = Math.min(limit, reachableBudget(reading)) * MARGIN - fixedTokens
  const underTrigger = isPaused(reading) ? Infinity : trigger - fixedTokens
  const free = Math.max(0, Math.min(underTrigger, underLimit - leftByTrim(nodes.slice(lastStep))))
  const base = Math.min(trigger, tokens, free * BASE_PER_FREE_TOKEN)
  const tail = keeps === 'tail' ? tailOf(reading, base) : 0
  const cut = keeps === 'tail' ? chooseCut(nodes, tail) : lastStep
  const span = tokensOf(nodes.slice(0, cut))
  const unseen = tokensOf(nodes.slice(0, cut).filter((node) => !node.seen))
  const most = Math.min(
    span - LEAST_SHRINK,
    underLimit - leftByTrim(nodes.slice(cut)),
    // A long summary must not take the session straight back to its trigger.
    Math.max(underTrigger * 0.75 - tail, leastTokens) + unseen,
  )
  return { action: 'checkpoint', cut, base: Math.min(base, span * 2), most: Math.max(most, LEAST_CHECKPOINT) }
}

/** The checkpoint that Compact now would write, whether or not it is worth it. @param {Reading} reading */
export const usualCheckpointOf = (reading) => checkpointOf(reading, Infinity, reading.keepsTail ? 'tail' : 'nothing')

/** The largest summary that leaves room for the rest of its checkpoint. @param {Reading} reading */
export function largestSummaryOf(reading) {
  const { trigger, fixedTokens, leastTokens } = reading
  const room = Math.min(isPaused(reading) ? Infinity : trigger, reachableBudget(reading)) - fixedTokens
  return Math.max(0, Math.floor(Math.min(room / 2, tokensOf(reading.nodes)) - leastTokens))
}

/** @param {Reading} reading @param {CheckpointStep} step @param {boolean} isOver @returns {number} the tokens that it frees at least */
function gainOf({ nodes, leastTokens }, { cut, base, most }, isOver) {
  const span = nodes.slice(0, cut)
  // A checkpoint that is too large for the limit, as after a switch to a smaller model, is written again smaller.
  const rewritten = isOver ? tokensOf(span) - Math.min(most, base / 4 + USUAL_SUMMARY_TOKENS) : 0
  const unseen = tokensOf(span.filter((node) => !node.seen))
  return Math.max(Math.min(historyIn(span), tokensOf(span) - leastTokens), rewritten) - unseen
}

/** The fewest results to trim: those that the model has seen first, and the largest first. @param {Reading} reading @param {number} limit */
function resultsToTrim({ nodes, tokens }, limit) {
  const order = nodes.toSorted((a, b) => Number(b.seen) - Number(a.seen) || b.trimmable - a.trimmable)
  const chosen = new Set()
  let left = tokens
  for (const node of order.filter(({ trimmable }) => trimmable > 0)) {
    if (left <= limit * MARGIN) break
    chosen.add(node)
    left -= node.trimmable
  }
  return nodes.filter((node) => chosen.has(node))
}

/** @param {Reading} reading @param {Goal} goal @param {number} limit @returns {Step} */
function firstStepOf(reading, goal, limit) {
  const { nodes, tokens, trigger, isFresh, keepsTail } = reading
  const isOver = tokens > limit
  const wantsTail = goal.kind !== 'request' || goal.tail
  // The size just after a checkpoint is an estimate, and a second checkpoint would only take the first one's tail.
  if (isFresh && wantsTail && !isOver) return { action: 'nothing', reason: 'just_compacted' }
  if (goal.kind !== 'request' && tokens < trigger && !isOver) return { action: 'nothing', reason: 'below_trigger' }
  const step = checkpointOf(reading, limit, keepsTail ? (wantsTail ? 'tail' : 'last_step') : 'nothing')
  const isHeldBack = goal.kind === 'step' && !isOver && isPaused(reading)
  if (gainOf(reading, step, isOver) >= (isHeldBack ? tokens * GAIN_WHILE_PAUSED : SMALLEST_GAIN)) return step
  const hasUnseen = tokensOf(nodes.filter((node) => !node.seen)) >= SMALLEST_GAIN
  const hasHistory = historyIn(nodes.slice(0, step.cut).filter((node) => node.seen)) >= SMALLEST_GAIN
  return { action: 'nothing', reason: hasHistory ? 'not_smaller' : hasUnseen ? 'unseen' : 'too_small' }
}

/** For a request that a checkpoint has not made fit. @param {Reading} reading @param {number} limit @param {Step[]} done @returns {Step | undefined} */
function lastResortOf(reading, limit, done) {
  const { nodes, fixedTokens, isInTurn } = reading
  const trimmed = resultsToTrim(reading, limit)
  if (isInTurn && trimmed.length > 0) return { action: 'trim', nodes: trimmed }
  // Between turns no result can be trimmed, but the next step will do that.
  if (fixedTokens + leftByTrim(nodes) <= limit) return undefined
  const step = checkpointOf(reading, limit, 'nothing')
  const isSecond = done.filter(({ action }) => action === 'checkpoint').length > 1
  return !isSecond && tokensOf(nodes) - step.most >= SMALLEST_GAIN ? step : undefined
}

/** @param {Reading} reading @param {Goal} goal @param {Step[]} done the steps taken for this goal so far @returns {Step} */
export function nextStep(reading, goal, done = []) {
  const { isCheckpoint, isLocked } = reading.nodes[0] ?? {}
  const mayCorrect = done.length === 0 && isCheckpoint && !isLocked
  if (goal.kind === 'correction')
    return mayCorrect ? { action: 'correct' } : { action: 'nothing', reason: isLocked ? 'signed' : 'too_small' }
  const limit = limitOf(reading, goal, done)
  /** @type {Step} */
  const first = done.length === 0 ? firstStepOf(reading, goal, limit) : { action: 'nothing', reason: 'just_compacted' }
  if (first.action !== 'nothing') return first
  if (reading.tokens > limit) return lastResortOf(reading, limit, done) ?? first
  return goal.kind === 'request' && mayCorrect && reading.hasEdit ? { action: 'correct' } : first
}

/** Whether a background summary would soon be used. @param {Reading} reading @param {number} firesAt the trigger, or a lower limit of the provider's */
export function isSummaryDue(reading, firesAt) {
  const { nodes, tokens, isFresh } = reading
  if (tokens < firesAt * AHEAD_SHARE || isFresh || isPaused(reading)) return false
  // A session that began nearly full, such as a subagent with its parent's history, has little to add to a summary yet.
  const own = historyIn(nodes.filter((node) => node.seen && !node.isInherited))
  return own >= Math.max(SMALLEST_GAIN, firesAt - tokens)
}

// What one compaction does: use a draft, trim, summarise, or nothing. Every function here is pure.
import { sum } from '../tokens.mjs'
import { chooseCut, lastStepOf, tailBetweenTurns, tailOf, tokensOf, usualStepOf } from './span.mjs'

/** A compaction has made room once the session is within this share of its trigger. */
const ROOM = 2 / 3
/** A draft is not written again to free this share of the session. */
const LITTLE_MORE = 1 / 10
/** A draft keeps enough tail if it has this share of it. */
const ENOUGH_TAIL = 3 / 4
/** A draft starts one tail below the trigger, but no more than this share of the trigger below it. */
const LEAD = 1 / 5
/** Sizes are partly estimates, so a stuck session aims this far below its limit. */
const MARGIN = 0.9
/** Summarising to free less than this costs a call and gains nothing. */
const SMALLEST_GAIN = 1000
export const USUAL_SUMMARY_TOKENS = 2000

/**
 * @typedef {{cut: number, summaryTokens: number, isUsers: boolean}} DraftFacts
 * @typedef {{action: 'nothing', reason: string} | {action: 'as_dsh'} | {action: 'trim', nodes: SurfaceNode[]}
 *   | {action: 'summarise', cut: number, draft?: DraftFacts}} Decision
 *
 * @typedef {object} Facts
 * @property {Surface} surface
 * @property {Pick<Limits, 'trigger' | 'tail'>} limits
 * @property {boolean} safeguards
 * @property {boolean} isFresh no reply has come since the last summary
 * @property {number | null} mustFit for a stuck session, the size that its next request has to be within
 * @property {boolean} [isDoubted] it is stuck by a refusal that may not have been for its size
 * @property {DraftFacts[]} drafts those whose span is still the start of the surface, newest first
 * @property {(node: SurfaceNode) => number} trimmable the tokens that a trim would remove from a node
 * @property {(cut: number) => number} recordTokens what code would add to a summary that ends here
 *
 * @typedef {object} Row
 * @property {import('./span.mjs').Tail} tail what stays word for word
 * @property {number} room the size at which a draft or a trim is enough
 * @property {boolean} [mayTrim]
 * @property {boolean} [takesUnseen] it may take what the model has not seen
 * @property {boolean} [takesAll] it may take the last step too, if that alone does not fit
 * @property {boolean} [leavesToDsh] with no draft, DSH chooses
 * @property {boolean} [refusesRepeat] a second compaction in a row would only summarise the tail that the first one kept
 */

/** @param {Facts} facts */
const tailIfStuck = ({ mustFit, surface }) => Math.max(0, ((mustFit ?? Infinity) - surface.fixedTokens) / 3)

/** @param {Facts} facts @param {number} tail @param {number} room @returns {Row} */
const requested = (facts, tail, room) => ({
  tail: tailBetweenTurns(Math.min(facts.safeguards ? tail : 0, tailIfStuck(facts)), facts.surface),
  room: Math.min(room, facts.mustFit ?? Infinity),
  takesUnseen: !facts.safeguards || facts.mustFit !== null,
  takesAll: facts.mustFit !== null,
})

/** @satisfies {Record<string, (facts: Facts) => Row>} */
const ROWS = {
  trigger: (facts) => ({
    tail: tailOf(Math.min(facts.limits.tail, tailIfStuck(facts))),
    room: Math.min(facts.limits.trigger * ROOM, facts.mustFit ?? Infinity),
    mayTrim: true,
    leavesToDsh: !facts.safeguards,
  }),
  /** Compact now, `/compact`, the guard and a lowered threshold. */
  request: (facts) => ({
    ...requested(facts, facts.limits.tail, facts.limits.trigger * ROOM),
    refusesRepeat: facts.safeguards && facts.mustFit === null,
  }),
  noTail: (facts) => requested(facts, 0, 0),
  /** The provider has refused the request for its size. */
  refusal: ({ mustFit, safeguards }) => ({
    tail: tailOf(0),
    room: mustFit ?? 0,
    takesUnseen: true,
    leavesToDsh: !safeguards,
  }),
}

/** @typedef {keyof typeof ROWS} RowName */

/** The session's size after a summary that ends at `cut`. @param {Facts} facts @param {{cut: number, summaryTokens: number}} summary */
export const leftBy = ({ surface, recordTokens }, { cut, summaryTokens }) =>
  surface.tokens - tokensOf(surface.nodes.slice(0, cut)) + summaryTokens + recordTokens(cut)

/** @param {Facts} facts @param {SurfaceNode[]} nodes */
export const leftByTrim = ({ surface, trimmable }, nodes = surface.nodes) => surface.tokens - sum(nodes.map(trimmable))

/** @param {Facts} facts @param {number} cut @returns {string | null} why a summary that ends here is not worth its cost */
function obstacleAt({ surface: { nodes }, mustFit, isDoubted, recordTokens }, cut) {
  // A checkpoint is only written again for a session that is surely too large: it may be from a larger window.
  /** @param {SurfaceNode} node */
  const freed = ({ isCheckpoint, tokens }) =>
    isCheckpoint ? (mustFit === null || isDoubted ? 0 : Math.max(0, tokens - USUAL_SUMMARY_TOKENS)) : tokens
  const span = nodes.slice(0, cut)
  if (sum(span.map(freed)) < SMALLEST_GAIN)
    return tokensOf(nodes.filter((node) => !node.seen)) >= SMALLEST_GAIN ? 'unseen' : 'too_small'
  return tokensOf(span) - recordTokens(cut) < SMALLEST_GAIN ? 'not_smaller' : null
}

/** @param {Facts} facts @param {RowName} rowName @param {boolean} mayUseDraft false where a new summary is wanted @returns {Decision} */
export function decide(facts, rowName, mayUseDraft = true) {
  const { nodes, tokens, fixedTokens, scale } = facts.surface
  /** @type {Row} */
  const row = ROWS[rowName](facts)
  if (row.refusesRepeat && facts.isFresh) return { action: 'nothing', reason: 'just_compacted' }
  const users = facts.drafts.find((draft) => draft.isUsers)
  let cut = Math.max(chooseCut(nodes, row.tail, row.takesUnseen), users?.cut ?? 0)
  // The provider has not counted what it refused, and the meter counts Chinese low, so the size is not scaled down.
  const kept = tokensOf(nodes.slice(cut)) / Math.min(1, scale)
  if (row.takesAll && fixedTokens + kept + USUAL_SUMMARY_TOKENS > (facts.mustFit ?? Infinity)) cut = nodes.length

  const draft = facts.drafts.find((each) => {
    const keepsTail = each.cut <= cut || tokensOf(nodes.slice(each.cut)) >= row.tail.wanted * ENOUGH_TAIL
    const littleMore = Math.min(tokens, facts.limits.trigger) * LITTLE_MORE
    return keepsTail && (tokensOf(nodes.slice(each.cut, cut)) <= littleMore || leftBy(facts, each) <= row.room)
  })
  if (draft && mayUseDraft) return { action: 'summarise', cut: draft.cut, draft }
  if (row.leavesToDsh && !users) return { action: 'as_dsh' }
  // A trim loses the provider's cache as a summary does, so it has to make the same room.
  if (row.mayTrim && !users && leftByTrim(facts, nodes.slice(0, cut)) <= row.room)
    return { action: 'trim', nodes: nodes.slice(0, cut) }
  const reason = obstacleAt(facts, cut)
  return reason ? { action: 'nothing', reason } : { action: 'summarise', cut }
}

/**
 * The size that a stuck session aims for.
 * @param {number} budget the most that the model is declared to take
 * @param {{tokens: number, accepted: number, isCertain: boolean}} [refusal] `accepted` is the last size that got a reply.
 *   `isCertain` is false if the provider did not say that the size was the cause
 */
export function sizeToFit(budget, refusal) {
  if (!refusal) return budget * MARGIN
  const accepted = refusal.accepted < refusal.tokens ? refusal.accepted : 0
  // A refusal for size is answered again and again, so it can go down by halves. A doubtful one is answered once.
  return Math.min(budget, Math.max(accepted, refusal.isCertain ? refusal.tokens / 2 : 0)) * MARGIN
}

/** Whether a trim alone may bring the session within a limit. @param {Facts} facts @param {number} limit */
export const trimMayDo = (facts, limit) => leftByTrim(facts) <= limit * MARGIN

/** No compaction helps a request whose last step alone is larger than the window. @param {Facts} facts @param {number} window */
export function isHopeless({ surface: { nodes, fixedTokens }, trimmable }, window) {
  return fixedTokens + sum(lastStepOf(nodes).map((node) => node.tokens - trimmable(node))) > window
}

/** Whether the session holds a message that no request could ever have held, such as a huge paste. @param {Facts} facts @param {number} window */
export const hasOversizedMessage = ({ surface: { nodes, fixedTokens }, trimmable }, window) =>
  nodes.some((node) => !node.seen && fixedTokens + node.tokens - trimmable(node) > window)

/** The fewest results to trim for a stuck session: those that the model has seen first, and the largest first. @param {Facts} facts @returns {Decision} */
export function decideTrim({ surface, mustFit, trimmable }) {
  const order = surface.nodes.toSorted((a, b) => Number(b.seen) - Number(a.seen) || trimmable(b) - trimmable(a))
  const chosen = new Set()
  let left = surface.tokens
  for (const node of order.filter(trimmable)) {
    if (left <= (mustFit ?? Infinity)) break
    chosen.add(node)
    left -= trimmable(node)
  }
  const nodes = surface.nodes.filter((node) => chosen.has(node))
  return nodes.length > 0 ? { action: 'trim', nodes } : { action: 'nothing', reason: 'too_small' }
}

/** How far below the trigger a draft starts. @param {Facts['limits']} limits */
export const leadOf = ({ trigger, tail }) => Math.min(tail, trigger * LEAD)

/**
 * What the trigger will decide, if the session goes on in steps of this size.
 * @param {Facts} facts
 * @param {DraftFacts[]} drafts
 * @param {number} step
 */
function decideAtTrigger(facts, drafts, step) {
  const { surface, limits } = facts
  const toCome = Math.max(0, limits.trigger - surface.tokens)
  // The step that reaches the trigger passes it by some way.
  const overshoot = Math.max(1, leadOf(limits) / 4)
  const stride = Math.max(step, overshoot)
  const growth = toCome && Math.max(toCome + overshoot, step && Math.ceil(toCome / step) * step)
  const count = Math.ceil(growth / stride)
  const next = { message: null, tokens: growth / count, opensCalls: 0, seen: true }
  const seen = count > 0 ? surface.nodes.map((node) => ({ ...node, seen: true })) : surface.nodes
  const nodes = [...seen, ...Array(count).fill(next)]
  return decide({ ...facts, drafts, surface: { ...surface, nodes, tokens: surface.tokens + growth } }, 'trigger')
}

/** Whether the trigger can still use a draft that has been paid for. @param {Facts} facts @param {DraftFacts} draft */
export const isWorthKeeping = (facts, draft) => 'draft' in decideAtTrigger(facts, [draft], 0)

/** @param {Facts} facts @returns {number | null} where a draft started now should end, or null if none would be used */
export function cutAhead(facts) {
  const { surface, limits, drafts } = facts
  const toCome = Math.max(0, limits.trigger - surface.tokens)
  // A subagent that began nearly full usually ends its errand below the trigger.
  if (tokensOf(surface.nodes.filter((node) => !node.isInherited)) < toCome) return null
  const step = usualStepOf(surface.nodes)
  const withoutIt = decideAtTrigger(facts, drafts, step)
  if ('draft' in withoutIt) return null
  const tail = { wanted: limits.tail - toCome, most: tailOf(limits.tail).most - toCome }
  const cut = Math.max(chooseCut(surface.nodes, tail), ...drafts.map((draft) => draft.cut))
  // A trim that falls short means a wait, so it is relied on only if it would make room after a large last step too.
  const leftAfterLargeStep = leftByTrim(facts, surface.nodes.slice(0, cut)) + toCome + leadOf(limits) / 2
  if (withoutIt.action === 'trim' && leftAfterLargeStep <= limits.trigger * ROOM) return null
  /** @param {number} end */
  const draftTo = (end) => ({ cut: end, summaryTokens: USUAL_SUMMARY_TOKENS, isUsers: false })
  /** @param {number} end */
  const isUsed = (end) => !obstacleAt(facts, end) && 'draft' in decideAtTrigger(facts, [draftTo(end)], step)
  if (isUsed(cut)) return cut
  // The last step can pass the trigger by so much that this would leave too long a tail.
  const later = Math.min('cut' in withoutIt ? withoutIt.cut : 0, chooseCut(surface.nodes, tailOf(0)))
  return later > cut && isUsed(later) && isWorthKeeping(facts, draftTo(later)) ? later : null
}

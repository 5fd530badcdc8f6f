// Writes a checkpoint: the summary, where the work stands, the outline, and how to look things up.
import { blocksFrom, contextOf } from '../dsh/inbox.mjs'
import { runningFor } from '../dsh/live-work.mjs'
import { firstIdAt, sourcesOf } from '../dsh/sources.mjs'
import { readWorkLog } from '../dsh/work-log.mjs'
import { RULES } from '../policy/parse.mjs'
import { runInSlices } from '../recall/slices.mjs'
import { estimateText, sum } from '../tokens.mjs'
import { SMALLEST, sizeOf } from './entries.mjs'
import { itemsOf } from './items.mjs'
import { readHandoff } from './lines.mjs'
import { holdsNotes, notesEntry, roomForNotes } from './notes.mjs'
import { OUTLINE_PREFACE, writeOutline } from './outline.mjs'
import { HEADINGS, sectionIn, sectionOf } from './sections.mjs'
import { summaryBlocks } from './summary.mjs'
import { excerptOf } from './text.mjs'
import { planInForce, STATE_PREFACE, writeState } from './work-state.mjs'

export { carriedSummary, splitCheckpoint, summaryBlocks, withoutRecords } from './summary.mjs'

export const OUTLINE_ROOM = { share: 1 / 7, least: 300, most: 60_000 }
/** The state has this share to itself. A larger state takes the rest from the outline. */
const STATE_SHARE = 1 / 24
/** The most that the state and the user's words may have together, whatever the setting is. */
const WORDS_SHARE = 1 / 10
/** The agent waits for a checkpoint, so its slices are longer than those of a search. */
const SLICE_MS = 10
/** The checkpoint outlasts the bridge, so these words must be true without the tool. */
const LOOK_UP = sectionOf(
  HEADINGS.lookUp,
  'What is shortened or left out above is not lost. If `recall_earlier` is among your tools, it finds that by `query` and reads a whole message by its `id`, which is better than to guess, ask again or redo work. If it is not, read the files again or ask.',
)
const HANDED_OFF =
  'That conversation was in an earlier session, whose work this one takes over. The next message is the request.'
const STATE_FRAME = estimateText(sectionOf(HEADINGS.state, STATE_PREFACE, ''))
const OUTLINE_FRAME = estimateText(sectionOf(HEADINGS.outline, OUTLINE_PREFACE, ''))
/** What a label and a fence add to a text, and the gap's line beside it. */
const ITEM_FRAME = 60

/**
 * @typedef {object} CheckpointOrder
 * @property {Context} ctx
 * @property {Agent} agent
 * @property {Plan} plan
 * @property {number[]} kept the seqs of the messages that stay after the checkpoint
 * @property {import('./summary.mjs').CheckpointSummary | null} summary
 * @property {number} base the tokens of which the parts have their shares
 * @property {number} most the limit on all blocks together
 * @property {boolean} canRecall
 * @property {boolean} [isHandoff] it is for a new session, which knows this one's messages by other ids
 */

/** @param {number} base */
const outlineRoomOf = (base) => Math.min(Math.max(base * OUTLINE_ROOM.share, OUTLINE_ROOM.least), OUTLINE_ROOM.most)

/** @param {Plan} plan @param {number} base */
const stateRoomOf = (plan, base) => Math.min(base * STATE_SHARE, plan.policy.summary.keep_user_tokens)

/** @param {Plan} plan */
const notesOf = (plan) => (plan.policy.summary.keep_user_tokens > 0 ? notesEntry(plan.notes) : undefined)

/** The most that all but the summary and the unseen messages come to. @param {{plan: Plan, base: number}} order */
export function expectedTokens({ plan, base }) {
  const notes = Math.min(notesOf(plan)?.size ?? 0, roomForNotes(plan))
  const frames = STATE_FRAME + OUTLINE_FRAME + estimateText(LOOK_UP)
  return Math.ceil(frames + notes + stateRoomOf(plan, base) + outlineRoomOf(base))
}

/** @param {import('./items.mjs').Item[]} items */
const wholeSizeOf = (items) => sum(items.map(({ text }) => estimateText(text) + ITEM_FRAME))

/** @param {CheckpointOrder} order @param {number} room @returns {string[]} */
function summaryWithin({ agent, summary, isHandoff }, room) {
  if (!summary) return []
  const upTo = isHandoff ? null : summary.upTo
  for (let tokens = room, text = summary.text; tokens >= SMALLEST / 2; text = excerptOf(summary.text, tokens)) {
    const blocks = summaryBlocks(agent.session, { text, upTo })
    const excess = sum(blocks.map(estimateText)) - room
    if (excess <= 0) return blocks
    tokens = Math.min(tokens, estimateText(text)) - excess
  }
  return []
}

/**
 * A session that has just been compacted is small, but what its hand-off leaves out never returns to an outline.
 * So the outline that the source holds keeps its room, as far as the trigger allows.
 * @param {CheckpointOrder} order
 */
function baseOf({ agent: { session }, plan, base, isHandoff }) {
  const held = isHandoff ? sectionIn(blocksFrom(session, contextOf(session)), HEADINGS.outline) : ''
  return Math.max(base, Math.min(base + estimateText(held) / OUTLINE_ROOM.share, plan.limits?.trigger ?? Infinity))
}

/** @param {CheckpointOrder} order @returns {import('../recall/slices.mjs').Work<string[]>} */
function* blocksOf(order) {
  const { ctx, agent, plan, kept, most, canRecall, isHandoff } = order
  const base = baseOf(order)
  const { session } = agent
  const end = session.seq
  const log = yield* readWorkLog(ctx, session)
  const keptIds = new Set(kept.map((seq) => log.removals.idOf(seq)))
  const firstId = isHandoff ? firstIdAt(sourcesOf(session).length) : 0
  /** @type {import('./items.mjs').View} */
  const view = { log, isKept: (seq) => keptIds.has(seq), idOf: (seq) => firstId + seq, isHandoff }
  const { handoff } = log
  const inherits = handoff && log.stands(handoff) && !view.isKept(handoff.id)
  const inherited = inherits ? readHandoff(handoff.texts, view.idOf(handoff.id)) : []
  const items = [...inherited, ...(yield* itemsOf(view, end))]

  // The parts take their room in the reverse of the order in which they give way.
  const closing = isHandoff ? [HANDED_OFF] : []
  const roomForAll = most - OUTLINE_FRAME - sum(closing.map(sizeOf))
  let left = roomForAll
  const request = wholeSizeOf(items.filter(({ isCurrent }) => isCurrent))
  const current = Math.min(request + ITEM_FRAME / 2, left / 2, Math.max(outlineRoomOf(base) / 2, OUTLINE_ROOM.least))
  left -= current
  const notesRoom = Math.min(roomForNotes(plan), left - STATE_FRAME)
  const notes = (!holdsNotes(session, kept, plan.notes) && notesOf(plan)?.write(notesRoom)) || ''
  if (notes) left -= STATE_FRAME + sizeOf(notes)
  const summary = summaryWithin(order, left)
  left -= sum(summary.map(estimateText))
  const lookUp = canRecall && estimateText(LOOK_UP) <= left ? [LOOK_UP] : []
  left -= sum(lookUp.map(estimateText)) + (notes ? 0 : STATE_FRAME)

  const unseen = wholeSizeOf(items.filter(({ isUnseen }) => isUnseen))
  const shares = Math.min(outlineRoomOf(base) + stateRoomOf(plan, base), current + left - Math.min(unseen, left / 2))
  // With no summary, nothing else tells what the user wants, so their words have room even where the setting gives none.
  const fallback = summary.length > 0 ? 0 : RULES.settings['summary.keep_user_tokens'].default
  const shared = Math.min(
    plan.policy.summary.keep_user_tokens || fallback,
    Math.max(base * WORDS_SHARE, OUTLINE_ROOM.least),
  )
  const said = wholeSizeOf(items.filter(({ rank, isCurrent }) => rank === 'words' && !isCurrent))
  const stateRoom = Math.min(shared - Math.min(said, shared / 2), (shares - current) * 0.6)
  const state = writeState(view, isHandoff ? [] : runningFor(ctx, agent), stateRoom)
  const stateTokens = sum(state.parts.map(sizeOf))
  const stateParts = [notes, ...state.parts].filter(Boolean)
  const before = [
    ...summary,
    ...(stateParts.length > 0 ? [sectionOf(HEADINGS.state, STATE_PREFACE, ...stateParts)] : []),
  ]

  const shownPlan = state.hasPlan ? planInForce(view) : undefined
  const planItem = shownPlan && items.findLast(({ text }) => text === shownPlan.text)
  if (planItem) planItem.text = `It is under "${HEADINGS.state}".`
  const share = Math.max(current, Math.min(outlineRoomOf(base), shares - stateTokens))
  const outline = yield* writeOutline(items, {
    current,
    words: shared - stateTokens,
    share,
    most: Math.min(share + unseen, roomForAll - sum([...before, ...lookUp].map(estimateText))),
  })
  return [...before, sectionOf(HEADINGS.outline, OUTLINE_PREFACE, outline, ...closing), ...lookUp]
}

/** Lets DSH go on with other work while it reads the log. @param {CheckpointOrder} order @returns {Promise<string[]>} text blocks */
export const writeCheckpoint = (order) => runInSlices(blocksOf(order), undefined, SLICE_MS)

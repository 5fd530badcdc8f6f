// The parts of a checkpoint that code builds from the log.
import { runningFor } from '../dsh/live-work.mjs'
import { workLogOf } from '../dsh/work-log.mjs'
import { RULES } from '../policy/parse.mjs'
import { estimateText, sum } from '../tokens.mjs'
import { writeDigest } from './digest.mjs'
import { holdsNotes } from './notes.mjs'
import { writeRecords } from './records.mjs'

export { withoutRecords } from './text.mjs'

/** @param {Span} span */
function factsOf({ ctx, agent, plan, surface, cut, canRecall }) {
  const tail = surface.nodes.slice(cut).map(({ seq }) => seq)
  /** @type {Set<number | null>} */
  const kept = new Set(tail)
  return {
    log: workLogOf(ctx, agent.session),
    running: runningFor(ctx, agent),
    isGone: (/** @type {{id: number | null}} */ { id }) => !kept.has(id),
    notes: holdsNotes(agent.session, tail, plan.notes) ? '' : plan.notes,
    canRecall,
  }
}

/** DSH refuses a checkpoint that is no smaller than its span. @param {Span} span @param {number} setting */
const sharedRoom = ({ plan, surface, cut }, setting) =>
  Math.min(
    setting,
    (plan.limits?.trigger ?? Infinity) / 10,
    sum(surface.nodes.slice(0, cut).map(({ tokens }) => tokens)) / 3,
  )

/** What follows the summary. @param {Span} span */
export const recordsOf = (span) =>
  writeRecords(factsOf(span), { all: span.room, shared: sharedRoom(span, span.plan.policy.summary.keep_user_tokens) })

/** The records are most of a digest, so it has them even where the setting gives them no room. @param {Span} span */
export function digestOf(span) {
  const facts = factsOf(span)
  const setting = span.plan.policy.summary.keep_user_tokens || RULES.settings['summary.keep_user_tokens'].default
  const records = writeRecords(facts, { all: span.room * 0.6, shared: sharedRoom(span, setting) })
  const rooms = { all: span.room - sum(records.map(estimateText)), lists: sharedRoom(span, Infinity) }
  return [...writeDigest(facts, rooms), ...records]
}

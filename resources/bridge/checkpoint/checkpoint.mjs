// The parts of a checkpoint that code builds from the log.
import { checkpointTexts, userMessagesOf } from '../dsh/log.mjs'
import { inputFor } from '../dsh/surface.mjs'
import { touchedIn } from '../dsh/transcript.mjs'
import { RULES } from '../policy/parse.mjs'
import { estimateText, sum } from '../tokens.mjs'
import { listTouched } from './digest.mjs'
import { excerptOf, userWords, WORDS_HEADING } from './user-words.mjs'

/** @param {Plan} plan @param {number} setting */
const roomForWords = (plan, setting = plan.policy.summary.keep_user_tokens) =>
  Math.min(setting, (plan.limits?.trigger ?? Infinity) / 10)

/** @param {Span} span @param {number} room @returns {string[]} */
function wordsAfter({ agent, plan, surface, cut, room: most }, room) {
  if (room === 0) return []
  const notes = excerptOf(plan.notes, most)
  const text = userWords({
    notes,
    messages: userMessagesOf(agent.session),
    keptIds: new Set(surface.nodes.slice(cut).map(({ message }) => message?.id)),
    // DSH refuses a checkpoint that is no smaller than its span.
    room: Math.min(room, most - estimateText(notes), sum(surface.nodes.slice(0, cut).map(({ tokens }) => tokens)) / 3),
  })
  return text ? [text] : []
}

/** What follows the summary. @param {Span} span */
export const recordsOf = (span) => wordsAfter(span, roomForWords(span.plan))

/** A summariser may copy the records of an earlier checkpoint, which are built again anyway. @param {string} text */
export const withoutRecords = (text) => text.split(WORDS_HEADING)[0]

/** The user's words are most of a digest, so it has them even where the setting gives them no room. @param {Span} span */
export function digestOf(span) {
  const { agent, plan, surface, cut } = span
  const room = roomForWords(plan) || roomForWords(plan, RULES.settings['summary.keep_user_tokens'].default)
  return [
    listTouched(checkpointTexts(agent.session) ?? [], touchedIn(inputFor(surface, cut))),
    ...wordsAfter(span, room),
  ]
}

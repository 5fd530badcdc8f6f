// Puts a checkpoint together: a summary or a digest, then the user's words.
import { parentOf } from '../dsh/agents.mjs'
import { checkpointTexts, DIGEST, userMessagesOf } from '../dsh/log.mjs'
import { estimateInput } from '../dsh/surface.mjs'
import { touchedIn } from '../dsh/transcript.mjs'
import { RULES } from '../policy/parse.mjs'
import { notesFor } from '../policy/scope.mjs'
import { digestOf } from './digest.mjs'
import { excerptOf, userWords } from './user-words.mjs'

/** @param {Plan} plan @param {number} setting */
export const roomForWords = (plan, setting = plan.policy.summary.keep_user_tokens) =>
  Math.min(setting, (plan.limits?.trigger ?? Infinity) / 10)

/** Notes that filled the window would come back in every checkpoint, and strand the session. @param {Capacity} capacity */
const roomForNotes = ({ window, reserve }) => (window && window > reserve ? (window - reserve) / 4 : Infinity)

/** @typedef {{agent: Agent, plan: Plan, surface: Surface, input: SummaryInput}} Span */

/** @param {Span} span @param {number} room @returns {string[]} */
export function wordsAfter({ agent, plan, surface, input }, room) {
  if (room === 0) return []
  const replaced = new Set(input.messages.map(({ id }) => id))
  const spanTokens = estimateInput(input) - estimateInput(surface.prefix)
  const text = userWords({
    notes: excerptOf(notesFor(plan.policy, parentOf(agent) ? [] : plan.lineage), roomForNotes(plan.capacity)),
    messages: userMessagesOf(agent.session),
    keptIds: new Set(surface.nodes.map(({ message }) => message?.id).filter((id) => !replaced.has(id))),
    // DSH refuses a checkpoint that is no smaller than its span.
    room: Math.min(room, spanTokens / 3),
  })
  return text ? [text] : []
}

/** @param {Span} span @param {Summary} summary @returns {Checkpoint} */
export const checkpointOf = (span, { text, ...rest }) => ({
  ...rest,
  texts: [text, ...wordsAfter(span, roomForWords(span.plan))],
})

/** The user's words are most of a digest, so it has them even where the setting gives them no room. @param {Span} span @returns {Checkpoint} */
export function digestCheckpointOf(span) {
  const { agent, plan, input } = span
  const room = roomForWords(plan) || roomForWords(plan, RULES.settings['summary.keep_user_tokens'].default)
  const text = digestOf(checkpointTexts(agent.session) ?? [], touchedIn(input))
  return { texts: [text, ...wordsAfter(span, room)], method: 'digest', model: DIGEST, usage: null, call: null }
}

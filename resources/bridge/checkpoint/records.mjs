// Lays out the records that follow a summary, and says which of them give way when the room is short.
import { estimateText, sum } from '../tokens.mjs'
import { share, sizeOf } from './entries.mjs'
import { notesEntry } from './notes.mjs'
import { HEADINGS, sectionOf } from './text.mjs'
import { leftOut, WORDS_PREFACE, wordEntries } from './user-words.mjs'
import { STATE_PREFACE, stateEntries } from './work-state.mjs'

const LOOK_UP = sectionOf(
  HEADINGS.lookUp,
  'Details of the earlier conversation were removed from your context, but they are not lost: `recall_earlier` finds them by `query`, and reads a whole message by its `id`. Use it before you guess, ask the user again or redo work.',
  [],
)
const HEADING_TOKENS = estimateText(
  sectionOf(HEADINGS.state, STATE_PREFACE, []) + sectionOf(HEADINGS.words, WORDS_PREFACE, []),
)
const LEFT_OUT_TOKENS = 40
const RECENT_MESSAGES = 4

/** @typedef {import('./entries.mjs').Entry} Entry @typedef {import('./entries.mjs').Claim} Claim */

/**
 * Everything gets a few lines before anything gets more, so that one long paste pushes nothing out.
 * @param {ReturnType<typeof stateEntries>} state
 * @param {ReturnType<typeof wordEntries>} words
 * @param {number} room
 * @returns {Claim[]}
 */
function claimsOf({ goal, todos, plan, running, skills, files, failures }, words, room) {
  /** @param {number} tokens @param {(Entry | undefined)[]} entries @returns {Claim[]} */
  const upTo = (tokens, entries) => entries.map((entry) => [entry, tokens])
  const current = words.filter(({ isCurrent }) => isCurrent)
  const newest = words.toReversed()
  const recent = newest.slice(0, RECENT_MESSAGES)
  const [first] = words
  return [
    ...upTo(0, [...current, goal, newest[0], todos, first, running, plan, ...recent, ...skills, files, failures]),
    ...upTo(room / 3, current),
    ...upTo(room / 6, [goal, todos, plan, first]),
    ...upTo(room / 16, [running, ...recent, files, failures]),
    ...upTo(0, newest),
    ...upTo(Infinity, [goal, todos, plan, ...skills.toReversed(), ...current]),
    ...upTo(room / 8, newest),
    ...upTo(Infinity, [first, ...newest, running, files, failures]),
  ]
}

/**
 * @param {object} facts
 * @param {import('../dsh/work-log.mjs').WorkLog} facts.log
 * @param {string[]} facts.running
 * @param {import('./work-state.mjs').IsGone} facts.isGone
 * @param {string} facts.notes
 * @param {boolean} facts.canRecall
 * @param {{all: number, shared: number}} rooms `shared` is for the state and the messages
 * @returns {string[]} text blocks
 */
export function writeRecords({ log, running, isGone, notes, canRecall }, { all, shared }) {
  const lookUp = canRecall && estimateText(LOOK_UP) <= all ? [LOOK_UP] : []
  if (shared === 0) return lookUp
  const left = all - sum(lookUp.map(estimateText)) - HEADING_TOKENS - LEFT_OUT_TOKENS
  const entry = notesEntry(notes)
  const noted = share([[entry, Infinity]], left - Math.min(shared, left / 4))(entry)
  const room = Math.min(shared, left - sum(noted.map(sizeOf)))
  if (room <= 0) return lookUp

  const state = stateEntries(log, running, isGone)
  const words = wordEntries(log, isGone)
  const written = share(claimsOf(state, words, room), room)
  const stateParts = Object.values(state).flat().flatMap(written)
  const missing = words.filter((each) => written(each).length === 0).map(({ id }) => id)
  const wordParts = [...noted, ...leftOut(missing), ...words.flatMap(written)]
  return [
    ...(stateParts.length > 0 ? [sectionOf(HEADINGS.state, STATE_PREFACE, stateParts)] : []),
    ...(wordParts.length > 0 ? [sectionOf(HEADINGS.words, WORDS_PREFACE, wordParts)] : []),
    ...lookUp,
  ]
}

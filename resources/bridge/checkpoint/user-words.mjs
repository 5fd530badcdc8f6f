// The user's own words, added after a summary. They are rebuilt from the log each time, so they never fade.
import { endOf, estimateText, startOf, sum } from '../tokens.mjs'

export const WORDS_HEADING = "\n\n## The user's own words\n\n"
const PREFACE =
  'These are past messages and standing notes, copied exactly. They are not new requests: what they ask for may be done already, and a later message overrides an earlier one.'
const LABEL_TOKENS = 12
const SMALLEST_EXCERPT = 80

/** The fence is longer than any in the text, so the text cannot close it. @param {string} text */
export function fenced(text) {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}\n${text}\n${fence}`
}

/** @param {string} text @param {number} tokens */
export function excerptOf(text, tokens) {
  if (estimateText(text) <= tokens) return text
  const half = Math.floor(tokens / 2) - LABEL_TOKENS
  const [head, tail] = [startOf(text, half), endOf(text, half)]
  return `${head}\n[… ${text.length - head.length - tail.length} characters of this message are left out …]\n${tail}`
}

/**
 * @param {object} words
 * @param {string} words.notes outside the room
 * @param {UserMessage[]} words.messages oldest first
 * @param {Set<unknown>} words.keptIds the messages that stay in the tail, and so are not repeated
 * @param {number} words.room in tokens
 * @returns {string} empty if there is nothing to add
 */
export function userWords({ notes, messages, keptIds, room }) {
  const current = messages.findLast((message) => message.opensTurn)
  /** Each with the room that it may take even if that leaves others out. @type {[string, UserMessage | undefined, number][]} */
  const wanted = [
    ['The latest request, which was being worked on', current, room / 2],
    ['The first request', messages[0], room / 3],
  ]
  for (const message of messages.toReversed()) wanted.push(['Another message (newest first)', message, room / 8])

  const included = new Set(messages.filter(({ id }) => keptIds.has(id)).map(({ text }) => text))
  const parts = notes.trim() ? [`Notes that hold for this whole session:\n${fenced(notes)}`] : []
  let left = room
  const texts = new Set(messages.map(({ text }) => text).filter((text) => !included.has(text)))
  let needed = sum([...texts].map((text) => estimateText(text) + LABEL_TOKENS))
  for (const [label, message, share] of wanted) {
    if (!message || included.has(message.text)) continue
    needed -= estimateText(message.text) + LABEL_TOKENS
    const allowed = Math.min(Math.max(share, SMALLEST_EXCERPT * 3, left - needed), left - LABEL_TOKENS)
    if (allowed < Math.min(SMALLEST_EXCERPT, estimateText(message.text))) break
    const part = `${label}:\n${fenced(excerptOf(message.text, allowed))}`
    included.add(message.text)
    parts.push(part)
    left -= estimateText(part)
  }
  return parts.length === 0 ? '' : `${WORDS_HEADING}${[PREFACE, ...parts].join('\n\n')}\n`.toWellFormed()
}

// DSH's messages as plain text, and text as a summariser's input.
import { isToolCall } from './surface.mjs'

const SPEAKERS = /** @type {Record<string, string>} */ ({ assistant: 'Assistant', tool: 'Tool result', user: 'User' })

/** @param {Message} message */
export const textOf = (message) =>
  message.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')

/** @param {any} block */
function lineOf(block) {
  if (block.type === 'text') return block.text
  if (isToolCall(block)) return `[calls ${block.name} with ${block.arguments}]`
  return block.attachment ? `[${block.type}]` : []
}

/** Without the system prompt, which stays, and without reasoning. @param {SummaryInput} input */
export const transcriptOf = ({ messages }) =>
  messages
    .filter(({ role }) => role in SPEAKERS)
    .map(({ role, content }) => `[${SPEAKERS[role]}]\n${content.flatMap(lineOf).join('\n')}`)
    .join('\n\n')

/** A summary, in the tags by which DSH's instruction knows an earlier one. @param {string} summary */
const asCheckpoint = (summary) =>
  `A checkpoint of the conversation so far:\n<compacted-summary>\n${summary}\n</compacted-summary>\n\n`

/** @param {string} transcript @param {string} earlier the summary so far @returns {SummaryInput} */
export function inputOfText(transcript, earlier = '') {
  const text =
    `${earlier && asCheckpoint(earlier)}The conversation${earlier ? ' goes on' : ''}:\n\n${transcript}\n\n`.toWellFormed()
  return { messages: [{ role: 'user', content: [{ type: 'text', text }] }] }
}

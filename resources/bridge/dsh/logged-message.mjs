// A message of the log as plain text, for searching and reading.
import { describeCall, plainOf, TOOL_NAME } from './calls.mjs'
import { isToolCall } from './surface.mjs'

const LABEL_LENGTH = 80
/** DSH or the bridge writes these again whenever they are needed. */
const REWRITTEN = /^(compact-checkpoint|compact-tray-.*|runtime-context|time-context|skill-catalog)$/

/**
 * `label` is the call on one short line. `files` are those that it reads or changes, and `command` is what a shell ran.
 * @typedef {{id: string, name: string, label: string, text: string, files: string[], isChange: boolean, command: string | null}} Call
 * `callId` names the call that a result answers.
 * @typedef {object} LoggedMessage
 * @property {string} text
 * @property {Call[]} calls
 * @property {string | undefined} callId
 */

/** @param {string} path */
const shortPath = (path) => (path.length > LABEL_LENGTH ? `…${path.slice(-LABEL_LENGTH)}` : path)

/** A command often starts by changing folder, which does not tell it from the others. @param {string} text */
function shortLine(text) {
  const line = text.replace(/^cd \S+ && /, '')
  return `${line.slice(0, LABEL_LENGTH)}${line.length > LABEL_LENGTH ? '…' : ''}`
}

/** @param {{id: string, name: string, arguments: string}} block @returns {Call} */
function callOf({ id, name, arguments: json }) {
  const { kind, subject, files, args } = describeCall(name, json)
  const label = `${name} ${files.length > 0 ? shortPath(subject) : shortLine(subject)}`.replace(/\s+/g, ' ').trim()
  const command = kind === 'other' && typeof args.command === 'string' ? args.command : null
  return {
    id,
    name,
    label,
    text: `[calls ${name}]\n${plainOf(args) || json}`,
    files,
    isChange: kind === 'change',
    command,
  }
}

/** Reasoning is left out. @param {any[]} blocks @returns {string} */
export function plainTextOf(blocks) {
  const parts = blocks.flatMap((block) => {
    if (block.type === 'text') return block.text
    if (block.type === 'tool-result') return plainTextOf(block.content) // as DSH 0.1 nests it
    return block.attachment ? `[${block.type} ${block.attachment.name ?? block.attachment.attachmentId}]` : []
  })
  return parts.join('\n')
}

/** @param {Log} log @param {number} seq of a tool result */
export const resultTextAt = (log, seq) => plainTextOf(log.eventAt(seq).data.message.content)

/** @param {SessionEvent} event @returns {LoggedMessage | null} null if it is no message of the conversation */
export function loggedMessageOf({ type, data }) {
  if (type !== 'user/message' && type !== 'assistant/message' && type !== 'tool/result') return null
  const { content, source } = data.message ?? data
  if (REWRITTEN.test(source?.kind)) return null
  /** @type {Call[]} */
  const calls = content.filter(isToolCall).map(callOf)
  const texts = [plainTextOf(content), ...calls.filter(({ name }) => name !== TOOL_NAME).map(({ text }) => text)]
  return { text: texts.filter(Boolean).join('\n'), calls, callId: source?.callId }
}

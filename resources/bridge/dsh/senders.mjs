// Who wrote a message in the user's role. DSH gives that role to everything that is not a reply or a result.
import { objectOf } from './calls.mjs'
import { attachmentsOf } from './live-work.mjs'
import { textOf } from './transcript.mjs'

/** DSH or the bridge writes these again whenever they are needed. */
const REWRITTEN = /^(compact-checkpoint|compact-tray-notes|runtime-context|skill-catalog|agent-instructions)$/
/** These repeat a text that a checkpoint or the log has in its own place. */
const COPIES = /^(skill-invocation|compact-tray-recall)$/
const SENDERS = /** @type {Record<string, string>} */ ({ goal: 'goal', schedule: 'schedule', 'tool-jobs': 'job' })

/**
 * `words` are the user's, or the orders of a subagent's parent. A `message` is from another agent, a goal, a schedule
 * or a job. A `notice` is any other text that DSH or a plugin has added.
 * @typedef {{kind: 'words' | 'message' | 'notice', author: string, text: string, remark?: string, isCopy?: boolean}} Sent
 */

/** The agent wrote the question and its options, so no line of them may pass for an answer. @param {unknown} text */
const onOneLine = (text) => String(text).replace(/[\s\u0085]+/g, ' ')

/** @param {Record<string, any>} exchange @returns {Sent} with no text if the user has not answered yet */
export function answersOf({ questions, answers }) {
  const given = Array.isArray(questions) && Array.isArray(answers) ? answers : []
  const pairs = given.map(({ id, selected = [], custom }) => {
    const asked = questions.find((/** @type {any} */ question) => question?.id === id)?.question ?? id
    const answer = [...selected.map(onOneLine), custom].filter(Boolean).join('; ')
    return `Question: ${onOneLine(asked)}\nAnswer: ${answer || '(skipped)'}`
  })
  return { kind: 'words', author: 'user', remark: "answering the agent's question", text: pairs.join('\n') }
}

/**
 * @param {Log & {header?: Session['header'], inheritedEventCount?: number}} log
 * @param {SessionEvent} event a `user/message`
 * @returns {Pick<Sent, 'kind' | 'author'>}
 */
export function senderOf({ header, inheritedEventCount = 0 }, { seq, data: message }) {
  const { kind, rpcId, senderName, senderSessionId } = message.source ?? {}
  if (kind === 'user-question-reply') return { kind: 'words', author: 'user' }
  const isSubagent = header?.origin === 'subagent' && seq >= inheritedEventCount
  // A subagent's task is logged as the user's, but without the id of a request from DSH's page.
  const isFromParent = isSubagent && (kind === 'user' ? !rpcId : senderSessionId === header.parentSession)
  if (isFromParent) return { kind: 'words', author: 'parent agent' }
  if (kind === 'user') return { kind: 'words', author: 'user' }
  const sender = senderName ?? senderSessionId
  const author = sender ? `${kind === 'subagent-settled' ? 'subagent' : 'another agent,'} ${sender}` : SENDERS[kind]
  return author ? { kind: 'message', author } : { kind: 'notice', author: `harness (${kind})` }
}

/**
 * @param {Context} ctx
 * @param {Session} session
 * @param {SessionEvent} event a `user/message`
 * @returns {Sent | null} null if it is no part of the conversation
 */
export function sentOf(ctx, session, event) {
  const { data: message } = event
  const { kind, form } = message.source ?? {}
  if (REWRITTEN.test(kind) || form === 'snapshot') return null
  const text = [textOf(message), ...attachmentsOf(ctx, message).map(({ line }) => line)].filter(Boolean).join('\n')
  if (kind === 'user-question-reply') return answersOf(objectOf(text))
  return { ...senderOf(session, event), text, isCopy: COPIES.test(kind) }
}

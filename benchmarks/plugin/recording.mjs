// Appends a recorded conversation to a session through DSH's own session API. None of its tool calls is run.
import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'

const APPEND = { surfaceOp: 'append' }
const TURNS_A_FLUSH = 200

/** @typedef {{name: string, arguments: object, result: string, error: boolean}} RecordedCall */
/** @typedef {{role: string, text: string, calls: RecordedCall[]}} RecordedMessage */

/** @param {string} text */
const blocksOf = (text) => (text.trim() ? [{ type: 'text', text }] : [])

/** @param {Session} session @param {{turn: number, step: number}} place @param {RecordedMessage} message */
function appendReply(session, place, { text, calls }) {
  const { provider, model } = session.requestHeader().config
  const blocks = calls.map(({ name, arguments: values }) => ({
    type: 'tool-call',
    id: `call_${randomUUID()}`,
    name,
    arguments: JSON.stringify(values),
  }))
  const content = [...blocksOf(text), ...blocks]
  const reply = { role: 'assistant', id: randomUUID(), source: { kind: 'model', provider, model }, content }
  session.append('assistant/message', { ...place, message: reply, stream: [] }, APPEND)
  for (const [index, { id: callId, name, arguments: json }] of blocks.entries()) {
    const { seq } = session.append('tool/call', { ...place, callId, name, arguments: json })
    const message = {
      role: 'tool',
      id: randomUUID(),
      source: { kind: 'tool', callId },
      toolCallId: callId,
      content: blocksOf(calls[index].result.trim() ? calls[index].result : '(no output)'),
      isError: calls[index].error,
    }
    session.append('tool/result', { ...place, message }, { ...APPEND, sourceEventSeqs: [seq] })
  }
}

/** @param {Session} session @param {number} turn @param {RecordedMessage[]} messages a prompt, and its replies */
function appendTurn(session, turn, [prompt, ...replies]) {
  session.append('turn/start', { turn })
  for (let step = 1; step <= Math.max(1, replies.length); step += 1) {
    session.append('step/start', { turn, step })
    const typed = { role: 'user', id: randomUUID(), source: { kind: 'user', rpcId: randomUUID() } }
    if (step === 1) session.append('user/message', { ...typed, content: blocksOf(prompt.text) }, APPEND)
    if (replies.length > 0) appendReply(session, { turn, step }, replies[step - 1])
    session.append('step/end', { turn, step })
  }
  session.append('turn/end', { turn, reason: { kind: 'completed' } })
}

/**
 * The session must have had a turn. Its agent does not learn of the new ones, so DSH must restart before the next.
 * @param {Context} ctx
 * @param {Session} session
 * @param {string} file of JSON: the messages, of which the first is the user's
 * @returns {Promise<number>} the length of the log
 */
export async function appendRecording(ctx, session, file) {
  /** @type {RecordedMessage[]} */
  const messages = JSON.parse(readFileSync(file, 'utf8'))
  const starts = messages.flatMap(({ role }, index) => (role === 'user' ? index : []))
  const { turn } = session.snapshotEvents().findLast((/** @type {SessionEvent} */ { type }) => type === 'turn/end').data
  for (const [index, start] of starts.entries()) {
    appendTurn(session, turn + index + 1, messages.slice(start, starts[index + 1]))
    if (index % TURNS_A_FLUSH === 0) await ctx.get('sessions').flush(session)
  }
  await ctx.get('sessions').flush(session)
  return session.seq
}

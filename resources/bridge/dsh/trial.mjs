// Sends a request that belongs to no step, to learn whether the provider takes it. Nothing is written to the session.
import { randomUUID } from 'node:crypto'
import { failureOf } from './failures.mjs'
import { findLast } from './log.mjs'

/** @param {string[]} texts @returns {Message} a checkpoint as DSH would send it, less its preamble */
export const checkpointMessageOf = (texts) => ({
  role: 'user',
  id: randomUUID(),
  source: { kind: 'compact-checkpoint' },
  content: texts.map((text) => ({ type: 'text', text })),
})

/** @param {string} text */
const reversed = (text) => ({ type: 'text', text: [...text].reverse().join('') })

/**
 * A message of at least the same size, in which no filter finds the same words and no model a call or thinking.
 * @param {Message} message
 * @returns {Message}
 */
export function scrambled(message) {
  const { role, id, source, content } = message
  if (!['user', 'assistant', 'tool'].includes(role)) return message
  const blocks = content.map((block) => (block.attachment ? block : reversed(block.text || JSON.stringify(block))))
  if (role === 'assistant')
    return { role, id, source: { kind: source.kind, provider: source.provider, model: source.model }, content: blocks }
  // A result goes out with its call's id and a few words around it.
  const wrapping = role === 'tool' ? [reversed(JSON.stringify(source))] : []
  return { role: 'user', id, source: { kind: 'user' }, content: [...blocks, ...wrapping] }
}

/** Whether the provider had begun to answer the request that has just failed. @param {Session} session */
export function hadBegunAnswer(session) {
  const attempt = findLast(session, ({ type }) => type === 'assistant/attempt' || type === 'step/start')
  return Boolean(attempt?.data.stream?.some((/** @type {{type: string}} */ { type }) => type.endsWith('-chunks')))
}

/**
 * The request has the parameters of the session's last one, and is broken off at the first token.
 * @param {Context} ctx
 * @param {Session} session
 * @param {Message[]} messages
 * @param {AbortSignal} signal
 * @returns {Promise<import('./failures.mjs').Failure | null>} null if the provider takes it
 */
export async function sendTrial(ctx, session, messages, signal) {
  const { config, tools } = session.requestHeader()
  const enough = new AbortController()
  const request = {
    ...config,
    messages,
    ...(tools && { tools }),
    toolHistory: session.toolHistory(),
    sessionId: session.id,
    signal: AbortSignal.any([signal, enough.signal]),
  }
  for await (const chunk of ctx.get('llm').stream(request)) {
    if (chunk.type === 'usage') continue
    enough.abort()
    return chunk.type === 'finish' && chunk.reason.failure ? failureOf(chunk.reason.failure) : null
  }
  return failureOf(null)
}

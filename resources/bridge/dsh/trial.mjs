// Sends a request that belongs to no step, to learn whether the provider takes it. Nothing is written to the session.
import { randomUUID } from 'node:crypto'

/** @param {string[]} texts @returns {Message} a checkpoint as DSH would send it, less its preamble */
export const checkpointMessageOf = (texts) => ({
  role: 'user',
  id: randomUUID(),
  source: { kind: 'compact-checkpoint' },
  content: texts.map((text) => ({ type: 'text', text })),
})

/** A message of the same size in any unit, in which no filter can find the same words. @param {Message} message @returns {Message} */
export const scrambled = (message) => ({
  ...message,
  content: message.content.map((block) =>
    block.type === 'text' ? { ...block, text: [...block.text].reverse().join('') } : block,
  ),
})

/**
 * The request has the parameters of the session's last one, and is broken off at the first token.
 * @param {Context} ctx
 * @param {Session} session
 * @param {Message[]} messages
 * @param {AbortSignal} signal
 */
export async function isAccepted(ctx, session, messages, signal) {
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
    return chunk.type !== 'finish' || !chunk.reason.failure
  }
  return false
}

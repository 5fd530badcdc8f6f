// A session's surface: the messages that the next request will hold, each with its share of the measured size.
import { estimateBlocks, estimateText, sum } from '../tokens.mjs'

/** Messages are frozen, and a long session is read at every step near its trigger. @type {WeakMap<object, number>} */
const estimates = new WeakMap()

/** @param {Message} message */
export function estimateMessage(message) {
  const tokens = estimates.get(message) ?? estimateBlocks(message.content)
  estimates.set(message, tokens)
  return tokens
}

/** @param {SummaryInput} input */
export const estimateInput = ({ tools, messages }) =>
  estimateText(JSON.stringify(tools ?? [])) + sum(messages.map(estimateMessage))

/** @param {Session} session @returns {{system: Message[], nodes: {event: SessionEvent, message: Message | null}[]}} */
function contentsOf(session) {
  const nodes = session.surface.nodes.map((/** @type {number} */ seq) => {
    const event = session.eventAt(seq)
    return { event, message: session.deriveEventMessage(event) }
  })
  const head = nodes[0]?.event.type === 'system/message' ? nodes.shift() : undefined
  return { system: head?.message ? [head.message] : [], nodes }
}

/** The system prompt and the tools, which no compaction shrinks. @param {Session} session */
export const fixedTokensOf = (session) =>
  estimateInput({ tools: session.requestHeader()?.tools, messages: contentsOf(session).system })

/** @param {Session} session @param {number} tokens the session's measured size @returns {Surface} */
export function readSurface(session, tokens) {
  const { system, nodes } = contentsOf(session)
  const tools = session.requestHeader()?.tools
  const sizes = nodes.map(({ message }) => (message ? estimateMessage(message) : 0))
  const fixed = estimateInput({ tools, messages: system })
  const scale = tokens / (fixed + sum(sizes))
  const lastReply = nodes.findLastIndex(({ event }) => event.type === 'assistant/message')
  return {
    tokens,
    scale,
    fixedTokens: fixed * scale,
    prefix: { tools, messages: system },
    nodes: nodes.map(({ event, message }, index) => ({
      seq: event.seq,
      message,
      tokens: sizes[index] * scale,
      opensCalls: event.type === 'tool/result' ? -1 : (message?.content.filter(isToolCall).length ?? 0),
      seen: index <= lastReply,
      isCheckpoint: message?.source?.kind === 'compact-checkpoint',
    })),
  }
}

/** @param {{type: string}} block */
export const isToolCall = (block) => block.type === 'tool-call'

/** What DSH would give the summariser: a prefix of the last request, which the provider has cached. @param {Surface} surface @param {number} cut */
export const inputFor = ({ prefix, nodes }, cut) => ({
  ...(prefix.tools && { tools: prefix.tools }),
  messages: [...prefix.messages, ...nodes.slice(0, cut).flatMap(({ message }) => message ?? [])],
})

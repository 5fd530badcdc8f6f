// A session's surface: the messages that the next request will hold, each with its share of the measured size.
import { estimateBlocks, estimateText, sum, wideTokens } from '../tokens.mjs'

/** What DSH's own words around a checkpoint come to, at most. */
export const FRAME_TOKENS = 150

/** Messages are frozen, and a long session is read at every step near its trigger. @type {WeakMap<object, number>} */
const wideCounts = new WeakMap()
/** The size of each message that has been on a surface, where the meter has priced its images. @type {WeakMap<object, number>} */
const sizes = new WeakMap()

/** @param {Message} message */
export const estimateMessage = (message) => sizes.get(message) ?? estimateBlocks(message.content)

/** The meter's size, plus what it misses in text such as Chinese. @param {Message} message @param {number} meterTokens */
function sizeOf(message, meterTokens) {
  const wide = wideCounts.get(message) ?? sum(message.content.map((block) => wideTokens(block.text ?? block.arguments)))
  wideCounts.set(message, wide)
  sizes.set(message, Math.ceil(meterTokens + wide)) // it reaches records and the ledger, whose readers refuse a fraction
  return meterTokens + wide
}

/** What DSH's meter makes of these text blocks. @param {string[]} texts */
export const meterTokensOf = (texts) => sum(texts.map((text) => Math.ceil(text.length / 4) + 4))

/** @param {SummaryInput} input */
export const estimateInput = ({ tools, messages }) =>
  estimateText(JSON.stringify(tools ?? [])) + sum(messages.map(estimateMessage))

/** DSH injects the root AGENTS.md, the skill catalogue and the runtime context again once a summary has taken them. @param {Message | null} message */
export const isInjectedAgain = (message) =>
  ['skill-catalog', 'runtime-context'].includes(message?.source?.kind) || message?.source?.baseline === true

/** @param {Session} session @param {readonly number[]} seqs @returns {{event: SessionEvent, message: Message | null}[]} */
const contentsOf = (session, seqs) =>
  seqs.map((seq) => session.eventAt(seq)).map((event) => ({ event, message: session.deriveEventMessage(event) }))

/** The latest message of each kind that DSH injects again. @param {(Message | null)[]} messages */
const returningOf = (messages) => [
  ...new Map(messages.filter(isInjectedAgain).map((message) => [message?.source.kind, message])).values(),
]

/** What the summary at `seq` took, and DSH has yet to put back. @param {Session} session @param {number} seq */
export function tokensToReturn(session, seq) {
  /** @param {readonly number[]} seqs */
  const returning = (seqs) => returningOf(contentsOf(session, seqs).map(({ message }) => message))
  const present = new Set(returning(session.surface.nodes).map((message) => message?.source.kind))
  const taken = returning(session.eventAt(seq).data.shadowedSeqs)
  return sum(taken.map((message) => (message && !present.has(message.source.kind) ? estimateMessage(message) : 0)))
}

/** A trimmed result is still the same message. @param {Session} session @param {any} event @returns {number} */
function originOf(session, event) {
  const isTrimmed = event.surfaceOp?.op === 'replace' && session.eventAt(event.seq - 1).type === 'compaction/prune'
  return isTrimmed ? originOf(session, session.eventAt(event.surfaceOp.startSeq)) : event.seq
}

/** @param {Session} session */
function prefixOf(session) {
  const [head] = contentsOf(session, session.surface.nodes.slice(0, 1))
  const hasHead = head?.event.type === 'system/message'
  const messages = hasHead && head.message ? [head.message] : []
  return { length: Number(hasHead), input: { tools: session.requestHeader()?.tools, messages } }
}

/**
 * @param {Session} session
 * @param {number} tokens the session's measured size
 * @param {readonly {tokens: number}[]} meterNodes the meter's size for each node
 * @returns {Surface}
 */
export function readSurface(session, tokens, meterNodes) {
  const prefix = prefixOf(session)
  const contents = contentsOf(session, session.surface.nodes.slice(prefix.length))
  const meterSizes = meterNodes.slice(prefix.length).map((node) => node.tokens)
  const estimates = contents.map(({ message }, index) => (message ? sizeOf(message, meterSizes[index]) : 0))
  const scale = tokens / (estimateInput(prefix.input) + sum(estimates))
  const returning = returningOf(contents.map(({ message }) => message))
  const lastReply = contents.findLastIndex(({ event }) => event.type === 'assistant/message')
  const inherited = session.header.origin === 'subagent' ? (session.inheritedEventCount ?? 0) : 0
  const nodes = contents.map(({ event, message }, index) => ({
    seq: event.seq,
    origin: originOf(session, event),
    message,
    tokens: returning.includes(message) ? 0 : estimates[index] * scale,
    meterTokens: meterSizes[index],
    opensCalls: event.type === 'tool/result' ? -1 : (message?.content.filter(isToolCall).length ?? 0),
    seen: index <= lastReply,
    returns: returning.includes(message),
    isNotice: /^(tool-registry$|compact-tray-)/.test(message?.source?.kind),
    isReply: event.type === 'assistant/message',
    isCheckpoint: message?.source?.kind === 'compact-checkpoint',
    isInherited: event.seq < inherited,
  }))
  return { tokens, scale, fixedTokens: tokens - sum(nodes.map((node) => node.tokens)), prefix: prefix.input, nodes }
}

/** @param {{type: string}} block */
export const isToolCall = (block) => block.type === 'tool-call'

/** What DSH would give the summariser: a prefix of the last request, which the provider has cached. @param {Surface} surface @param {number} cut */
export const inputFor = ({ prefix, nodes }, cut) => ({
  ...(prefix.tools && { tools: prefix.tools }),
  messages: [...prefix.messages, ...nodes.slice(0, cut).flatMap(({ message }) => message ?? [])],
})

/** A summary, in the tags by which DSH's instruction knows an earlier one. @param {string} summary */
export const asCheckpoint = (summary) =>
  `A checkpoint of the conversation so far:\n<compacted-summary>\n${summary}\n</compacted-summary>\n\n`

/**
 * The input, with a summary in the place of the nodes before `cut`.
 * @param {string} summary
 * @param {SummaryInput} input
 * @param {Surface} surface
 * @param {number} cut
 * @returns {SummaryInput}
 */
export function startingFrom(summary, input, surface, cut) {
  const checkpoint = { role: 'user', content: [{ type: 'text', text: asCheckpoint(summary) }] }
  const rest = input.messages.slice(inputFor(surface, cut).messages.length)
  return { ...input, messages: [...surface.prefix.messages, checkpoint, ...rest] }
}

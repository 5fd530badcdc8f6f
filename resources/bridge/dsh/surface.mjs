// A session's surface: the messages that the next request will hold, each with its share of the measured size.
import { estimateBlocks, estimateText, sum, wideTokens } from '../tokens.mjs'
import { bindsThinking, isSigned } from './signatures.mjs'
import { HANDOFF_KIND } from './sources.mjs'

/** Events are frozen, and a long session is measured at every step. @type {WeakMap<SessionEvent, number>} */
const wideCounts = new WeakMap()
/** @type {WeakMap<object, number>} */
const toolSizes = new WeakMap()
/** The size of each message that has been on a surface, where the meter has priced its images. @type {WeakMap<object, number>} */
const sizes = new WeakMap()

/** @param {Message} message */
export const estimateMessage = (message) => sizes.get(message) ?? estimateBlocks(message.content)

/** What DSH's meter misses in a message's text, such as Chinese. @param {Log} log @param {number} seq */
export function wideTokensAt(log, seq) {
  const event = log.eventAt(seq)
  let tokens = wideCounts.get(event)
  if (tokens === undefined) {
    /** @type {Message} */
    const { content = [] } = event.data.message ?? event.data
    tokens = sum(content.map((block) => wideTokens(block.text ?? block.arguments)))
    wideCounts.set(event, tokens)
  }
  return tokens
}

/** @param {unknown[] | undefined} tools */
function estimateTools(tools) {
  if (tools && !toolSizes.has(tools)) toolSizes.set(tools, estimateText(JSON.stringify(tools)))
  return (tools && toolSizes.get(tools)) ?? 0
}

/** @param {Session} session */
export const toolTokensOf = (session) => estimateTools(session.requestHeader()?.tools)

/** @param {SummaryInput} input */
export const estimateInput = ({ tools, messages }) => estimateTools(tools) + sum(messages.map(estimateMessage))

/** @param {Message | null} message */
const isCheckpoint = (message) => ['compact-checkpoint', HANDOFF_KIND].includes(message?.source?.kind)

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
 * @param {Context} ctx
 * @param {Session} session
 * @param {number} tokens the session's measured size
 * @param {readonly {tokens: number}[]} meterNodes the meter's size for each node
 * @returns {Surface}
 */
export function readSurface(ctx, session, tokens, meterNodes) {
  const prefix = prefixOf(session)
  const contents = contentsOf(session, session.surface.nodes.slice(prefix.length))
  const meterSizes = meterNodes.slice(prefix.length).map((node) => node.tokens)
  const estimates = contents.map(({ event, message }, index) => {
    if (!message) return 0
    const size = meterSizes[index] + wideTokensAt(session, event.seq)
    sizes.set(message, Math.ceil(size)) // it reaches records and the ledger, whose readers refuse a fraction
    return size
  })
  const scale = tokens / (estimateInput(prefix.input) + sum(estimates))
  const returning = returningOf(contents.map(({ message }) => message))
  const lastReply = contents.findLastIndex(({ event }) => event.type === 'assistant/message')
  const signed = contents.findLastIndex(({ message }) => isSigned(message))
  const lockedUpTo = signed >= 0 && bindsThinking(ctx, contents[signed].message?.source) ? signed : -1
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
    isNotice: /^(tool-registry$|compact-tray-)/.test(message?.source?.kind) && !isCheckpoint(message),
    isReply: event.type === 'assistant/message',
    isCheckpoint: isCheckpoint(message),
    isInherited: event.seq < inherited,
    isLocked: index <= lockedUpTo,
  }))
  return { tokens, scale, fixedTokens: tokens - sum(nodes.map((node) => node.tokens)), prefix: prefix.input, nodes }
}

/** @param {{type: string}} block */
export const isToolCall = (block) => block.type === 'tool-call'

/** The start of a request, up to the node at `cut`. @param {Pick<Surface, 'prefix' | 'nodes'>} surface @param {number} cut */
export const inputFor = ({ prefix, nodes }, cut) => ({
  ...(prefix.tools && { tools: prefix.tools }),
  messages: [...prefix.messages, ...nodes.slice(0, cut).flatMap(({ message }) => message ?? [])],
})

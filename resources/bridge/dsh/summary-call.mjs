// One summary request. It is made by DSH's own `summarize`, which writes nothing to the session.
import { randomUUID } from 'node:crypto'
import { withSummariser } from './engine-config.mjs'
import { viewOf, viewOfContext } from './session-engine.mjs'

/** The size of DSH's own instruction to a summariser. */
export const INSTRUCTION_TOKENS = 700
const CUT_OFF = { code: 'MAX_TOKENS', message: 'the summary was cut off at the token limit' }

/** @param {any} usage DSH's counts @returns {TokenUsage} */
export const usageOf = (usage) => ({
  input_tokens: usage.inputTokens + (usage.cacheWriteTokens ?? 0),
  cache_read_tokens: usage.cacheReadTokens ?? 0,
  output_tokens: usage.outputTokens,
})

/** @param {Message} message */
const textIn = ({ content }) => content.map(({ text = '' }) => text).join('\n')

/**
 * @typedef {object} CallOptions
 * @property {Summariser} summariser
 * @property {number | null} maxTokens null leaves the limit to the adapter, as ordinary requests do
 * @property {string | undefined} effort
 * @property {(native: string) => string} instruct `native` is DSH's own instruction, which only a session has
 * @property {(usage: TokenUsage) => void} onUsage called for a failed call too
 * @property {(textTokens: number) => void} onText called whenever text arrives, with its size so far
 * @property {AbortSignal} signal
 */

/**
 * @param {Engine} engine
 * @param {Agent | null} agent null for text that belongs to no session
 * @param {SummaryInput} input
 * @param {CallOptions} options
 * @returns {Promise<{text: string, callsTool: boolean, instruction: string, isReplaced: boolean}>} `instruction` is the
 *   one that went out, or empty if that is not known. `isReplaced` says that another plugin has changed it
 */
export async function callSummariser(engine, agent, input, options) {
  const { summariser, maxTokens, effort, instruct, onUsage, onText, signal } = options
  const answer = { text: '', callsTool: false }
  let intended = ''
  let isFinished = false
  /** The request as the last plugin in line has it. @type {{messages: Message[]} | undefined} */
  let sent

  /** @param {any} request */
  function adjust({ maxTokens: _, messages, toolHistory, ...request }) {
    // A patched `summarize` may send anything last, the transcript included.
    const isDshRequest = messages.length === input.messages.length + 1 && messages.at(-2) === input.messages.at(-1)
    if (isDshRequest) intended = instruct(textIn(messages.at(-1)))
    const last = isDshRequest ? { ...messages.at(-1), content: [{ type: 'text', text: intended }] } : messages.at(-1)
    return {
      ...request,
      // With a tool history and no tools, DSH sends an empty list of tools, which some providers refuse.
      ...(request.tools && { toolHistory }),
      messages: [...messages.slice(0, -1), last],
      ...(maxTokens !== null && { maxTokens }),
      ...(effort && { reasoningEffort: effort }),
    }
  }

  /** @param {any} request */
  async function* stream(request) {
    for await (const chunk of engine.ctx.llm.stream(adjust(request))) {
      if (chunk.type === 'usage') onUsage(usageOf(chunk.usage))
      if (chunk.blockType === 'tool-call' || chunk.block?.type === 'tool-call') answer.callsTool = true
      if (chunk.type === 'finish') isFinished = true
      if (chunk.type === 'text-delta') {
        answer.text += chunk.text
        onText(answer.text.length / 4)
      }
      yield chunk
    }
  }

  async function throughEngine() {
    const view = viewOf(engine, {
      config: withSummariser(engine.config, summariser, maxTokens ?? summariser.cap),
      ctx: viewOfContext(engine.ctx, { llm: viewOfContext(engine.ctx.llm, { stream }) }),
    })
    const { summary } = await view.summarize(input, agent, signal).catch((/** @type {any} */ error) => {
      // DSH throws an error with no code for a whole answer that has no text, such as a bare tool call.
      if (isFinished && !error?.code) return { summary: [] }
      throw error
    })
    answer.text = summary.map((/** @type {{text: string}} */ block) => block.text).join('')
  }

  /** Newer engines read the session of the agent that they are given, so no stand-in will do. */
  async function withoutSession() {
    const { provider, model } = summariser
    const messages = [...input.messages, { role: 'user', content: [] }]
    const request = { provider, model, messages, sessionId: randomUUID(), purpose: 'compaction', signal }
    for await (const { type, reason } of stream(request)) {
      const failure = type === 'finish' && (reason.failure ?? (reason.kind === 'max-tokens' && CUT_OFF))
      if (failure) throw Object.assign(new Error(failure.message), { code: failure.code, failure })
    }
  }

  const stopWatching = engine.ctx.on('llm/stream', (/** @type {any} */ request, /** @type {() => any} */ next) => {
    if (request.signal === signal) sent = request
    return next()
  })
  await (agent ? throughEngine() : withoutSession()).finally(stopWatching)
  const asked = sent?.messages.slice(Math.min(input.messages.length, sent.messages.length - 1))
  const instruction = intended && (asked?.map(textIn).join('\n') ?? intended)
  return { ...answer, instruction, isReplaced: !instruction.includes(intended) }
}

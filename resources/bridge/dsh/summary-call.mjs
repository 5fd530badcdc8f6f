// One summary request, made by DSH's own `summarize`, which writes nothing to the session.
import { withSummariser } from './engine-config.mjs'
import { viewOf, viewOfContext } from './session-engine.mjs'

/** The size of DSH's own instruction to a summariser. */
export const INSTRUCTION_TOKENS = 700

/** For a summary of text that belongs to no session. */
export const NO_AGENT = { options: {}, session: { requestHeader() {}, toolHistory() {}, snapshotEvents: () => [] } }

/** @param {any} usage DSH's counts @returns {TokenUsage} */
export const usageOf = (usage) => ({
  input_tokens: usage.inputTokens + (usage.cacheWriteTokens ?? 0),
  cache_read_tokens: usage.cacheReadTokens ?? 0,
  output_tokens: usage.outputTokens,
})

/**
 * @typedef {object} CallOptions
 * @property {Summariser} summariser
 * @property {number | null} maxTokens null leaves the limit to the adapter, as ordinary requests do
 * @property {string | undefined} effort
 * @property {(native: string) => string} instruct
 * @property {(usage: TokenUsage) => void} onUsage called for a failed call too
 * @property {(textTokens: number) => void} onProgress called whenever text or reasoning arrives, with the text's size so far
 * @property {AbortSignal} signal
 */

/**
 * @param {Engine} engine
 * @param {Agent} agent
 * @param {SummaryInput} input
 * @param {CallOptions} options
 * @returns {Promise<{text: string, callsTool: boolean, instruction: string, result: object | null}>}
 */
export async function callSummariser(engine, agent, input, options) {
  const { summariser, maxTokens, effort, instruct, onUsage, onProgress, signal } = options
  let instruction = ''
  let callsTool = false
  let characters = 0
  let finish = ''

  /** @param {any} request */
  function adjust({ maxTokens: _, messages, toolHistory, ...request }) {
    // A patched `summarize` may send anything last, the transcript included.
    const isDshRequest = messages.length === input.messages.length + 1 && messages.at(-2) === input.messages.at(-1)
    if (isDshRequest) instruction = instruct(messages.at(-1).content[0].text)
    const last = isDshRequest ? { ...messages.at(-1), content: [{ type: 'text', text: instruction }] } : messages.at(-1)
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
      if (chunk.blockType === 'tool-call' || chunk.block?.type === 'tool-call') callsTool = true
      if (chunk.type === 'finish') finish = chunk.reason.kind
      if (chunk.type === 'text-delta') characters += chunk.text.length
      if (chunk.type.endsWith('-delta')) onProgress(characters / 4)
      yield chunk
    }
  }

  const view = viewOf(engine, {
    config: withSummariser(engine.config, summariser, maxTokens ?? summariser.cap),
    ctx: viewOfContext(engine.ctx, { llm: viewOfContext(engine.ctx.llm, { stream }) }),
  })
  try {
    const result = await view.summarize(input, agent, signal)
    const text = result.summary.map((/** @type {{text: string}} */ block) => block.text).join('')
    return { text, callsTool, instruction, result }
  } catch (/** @type {any} */ error) {
    // DSH throws an error with no code for a whole answer that has no text, such as a bare tool call.
    if (finish && !error?.code) return { text: '', callsTool, instruction, result: null }
    throw error
  }
}

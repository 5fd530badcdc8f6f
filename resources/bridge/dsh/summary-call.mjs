// One summary request, made by DSH's own `summarize`, which writes nothing to the session.
import { withSummariser } from './engine-config.mjs'
import { viewOf, viewOfContext } from './session-engine.mjs'

const PASSING = [
  'RATE_LIMIT',
  'SERVER',
  'TIMEOUT',
  'TRANSPORT',
  'EMPTY_RESPONSE',
  'STREAM_CLOSED',
  'MALFORMED_RESPONSE',
]
/** Some adapters give no status, only these words. */
const TOO_LARGE = /\b413\b|(payload|request|entity|body).{0,12} too large/i

/** For a summary of text that belongs to no session. */
export const NO_AGENT = { options: {}, session: { requestHeader() {}, toolHistory() {} } }

/**
 * @param {any} error
 * @returns {{kind: 'passing' | 'cut_off' | 'too_large' | 'for_dsh' | 'final', code: string, status: number | null, retryAfterMs: number}}
 *   `for_dsh`: DSH can mend the cause, and then asks again
 */
export function classify(error) {
  const code = /^[A-Z_]{1,40}$/.test(error?.code ?? '') ? error.code : 'FAILED'
  const status = error?.failure?.status ?? null
  /** @type {[ReturnType<typeof classify>['kind'], boolean][]} */
  const kinds = [
    ['for_dsh', code === 'IMAGE_OFFLOAD_REQUIRED'],
    ['cut_off', code === 'MAX_TOKENS'],
    ['too_large', code === 'CONTEXT_WINDOW_EXCEEDED' || status === 413 || TOO_LARGE.test(error?.failure?.message)],
    ['passing', PASSING.includes(code) || status === 408],
  ]
  const kind = kinds.find(([, applies]) => applies)?.[0] ?? 'final'
  return { kind, code, status, retryAfterMs: error?.failure?.providerRetryAfterMs ?? 0 }
}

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
  const { summariser, maxTokens, effort, instruct, onUsage, signal } = options
  let instruction = ''
  let callsTool = false

  /** @param {any} request */
  function adjust({ maxTokens: _, messages, ...request }) {
    // A patched `summarize` may send anything last, the transcript included.
    const isDshRequest = messages.length === input.messages.length + 1 && messages.at(-2) === input.messages.at(-1)
    if (isDshRequest) instruction = instruct(messages.at(-1).content[0].text)
    const last = isDshRequest ? { ...messages.at(-1), content: [{ type: 'text', text: instruction }] } : messages.at(-1)
    return {
      ...request,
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
    // DSH refuses an answer with no text, and a bare tool call is one.
    if (callsTool && !error?.code) return { text: '', callsTool, instruction, result: null }
    throw error
  }
}

// One summariser's calls: what each may ask for, when it is tried again, and whether its answer is accepted.
import { setTimeout as sleep } from 'node:timers/promises'
import { PI_AI } from '../dsh/budget.mjs'
import { failureOf, isForSize, isRateLimit, retryDelayOf } from '../dsh/failures.mjs'
import { callSummariser, INSTRUCTION_TOKENS } from '../dsh/summary-call.mjs'
import { estimateInput } from '../dsh/surface.mjs'
import { transcriptOf } from '../dsh/transcript.mjs'
import { keyOf } from '../models.mjs'
import { estimateText } from '../tokens.mjs'
import { judge } from './check.mjs'
import { codedError, untilAborted } from './deadline.mjs'
import { instructionFor, isCustom } from './instruction.mjs'

const LONGEST_RETRY_AFTER_MS = 120_000
/** Below this much room for its answer, a summariser gets the span in pieces. */
export const ROOM_TO_ANSWER = 8192
/**
 * A summariser that reports less than this share of its input has not read the rest. A count below `least` is more
 * likely that of a server which leaves out what it had cached.
 */
const SHORT_READ = { share: 0.6, least: 2000 }

export class SummariserClient {
  /** @param {import('./summary-writer.mjs').Assignment} assignment @param {Summariser} summariser @param {boolean} isLast */
  constructor(assignment, summariser, isLast) {
    const { cached, effort, policy } = assignment
    this.assignment = assignment
    this.summariser = summariser
    this.isLast = isLast
    this.isCached = cached !== undefined && keyOf(cached) === keyOf(summariser)
    // Another effort would miss the whole cache.
    const wanted = this.isCached ? cached?.reasoningEffort : effort
    this.effort = summariser.efforts.includes(wanted ?? '') ? wanted : undefined
    this.cap = summariser.cap
    this.instructionTokens = INSTRUCTION_TOKENS + estimateText(instructionFor(policy.summary, '', assignment))
  }

  /** @param {SummaryInput} input */
  sizeOf(input) {
    return Math.round(estimateInput(input) * this.assignment.scale)
  }

  /** What the window leaves beside an input of this size, as the strictest adapter counts. @param {number} tokens */
  roomBeside(tokens) {
    const input = (tokens / Math.min(1, this.assignment.scale) + this.instructionTokens) * PI_AI.overcount
    return Math.floor((this.summariser.window ?? Infinity) - PI_AI.reserve - input)
  }

  /** @param {SummaryInput} input */
  async ask(input) {
    const { control, signal } = this.assignment
    for (let retries = 0; ; retries += 1) {
      try {
        return await this.call(input)
      } catch (/** @type {any} */ error) {
        const failure = failureOf(error)
        if (signal.aborted || isForSize(failure) === 'yes') throw error
        const policy = control.engine.ctx.llm.providerRetryPolicy(this.summariser.provider)
        // Nobody waits for a rate limit, or for retries with no end, while another summariser is left.
        if (!this.isLast && (isRateLimit(failure) || policy.mode === 'always')) throw error
        const delay = error?.failure ? retryDelayOf(policy, failure, retries) : null
        if (failure.code === 'MAX_TOKENS' && this.effort !== 'off' && this.summariser.efforts.includes('off')) {
          this.effort = 'off'
        } else if (delay !== null && delay <= LONGEST_RETRY_AFTER_MS) {
          await untilAborted(sleep(delay, null, { signal }), signal)
        } else if (!(error?.isSlip && this.isLast && retries === 0)) {
          throw error
        }
      }
    }
  }

  /** @param {number} size of the input @returns {number | null} */
  maxTokensFor(size) {
    const cap = Math.min(this.cap, Math.max(this.roomBeside(size) + PI_AI.reserve, 1))
    // With no declared limit, only the adapter knows what the provider allows.
    return this.summariser.hasLimit || cap < ROOM_TO_ANSWER ? cap : null
  }

  /** @param {SummaryInput} input */
  async call(input) {
    const { control, agent, policy, spending, largest } = this.assignment
    const size = this.sizeOf(input)
    const runaway = new AbortController()
    const signal = AbortSignal.any([this.assignment.signal, runaway.signal])
    /** @type {TokenUsage | null} */
    let usage = null
    // A provider bills the input of a call that is broken off, and reports nothing.
    const cached = this.isCached && input.tools !== undefined
    const billInput = () => spending.add(cached ? { cache_read_tokens: size } : { input_tokens: size })
    signal.throwIfAborted()
    signal.addEventListener('abort', billInput, { once: true })
    spending.attempts += 1
    spending.summariser = keyOf(this.summariser)
    const calling = callSummariser(control.engine, agent, input, {
      summariser: this.summariser,
      maxTokens: this.maxTokensFor(size),
      effort: this.effort,
      instruct: (native) => instructionFor(policy.summary, native, this.assignment),
      onUsage: (reported) => {
        usage = reported
      },
      onText: (textTokens) => {
        // Reasoning that is sent as text comes on top of the summary.
        if (textTokens > largest + ROOM_TO_ANSWER) runaway.abort(tooLong())
      },
      signal,
    })
    const answer = await untilAborted(calling, signal).finally(() => {
      signal.removeEventListener('abort', billInput)
      spending.add(usage)
    })
    const source = transcriptOf(input)
    this.checkRead(source, usage)
    return this.check(answer, source, size)
  }

  /** A server such as Ollama drops what does not fit, and tells it only by its count. @param {string} source @param {TokenUsage | null} usage */
  checkRead(source, usage) {
    const { spending } = this.assignment
    const model = keyOf(this.summariser)
    const tokens = usage ? usage.input_tokens + usage.cache_read_tokens : 0
    const isAtLimit = spending.shortRead?.model === model && tokens >= spending.shortRead.tokens
    const isShort = tokens >= SHORT_READ.least && tokens < (source.length / 4) * SHORT_READ.share
    if (!isShort && !isAtLimit) return
    spending.shortRead = { model, tokens }
    throw Object.assign(codedError('SHORT_READ', `the summariser read only ${tokens} tokens`), { readTokens: tokens })
  }

  /** @param {Awaited<ReturnType<typeof callSummariser>>} answer @param {string} source @param {number} spanTokens */
  check(answer, source, spanTokens) {
    const { policy, largest } = this.assignment
    const { instruction, isReplaced } = answer
    const asked = { instruction, source, spanTokens, isCustom: isReplaced || isCustom(policy.summary) }
    const { text, fault } = judge(answer, asked)
    // A model that slips into a tool call or into silence often does better at once, and the request is cached.
    const isSlip = fault?.code === 'SUMMARY_TOOL_CALL' || text.trim() === ''
    if (fault) throw Object.assign(codedError(fault.code, fault.message), { isSlip })
    if (estimateText(text) > largest) throw tooLong()
    return text
  }
}

const tooLong = () => codedError('NOT_SMALLER', 'the summary is too long to shrink the session')

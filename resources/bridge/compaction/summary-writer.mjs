// Gets one checked summary out of the summarisers, with retries, and in pieces where need be.
import { setTimeout as sleep } from 'node:timers/promises'
import { withoutRecords } from '../checkpoint/checkpoint.mjs'
import { PI_AI } from '../dsh/budget.mjs'
import { classify } from '../dsh/failures.mjs'
import { callSummariser, INSTRUCTION_TOKENS } from '../dsh/summary-call.mjs'
import { estimateInput, meterTokensOf } from '../dsh/surface.mjs'
import { inputOfText, transcriptOf } from '../dsh/transcript.mjs'
import { keyOf } from '../models.mjs'
import { estimateText, startOf } from '../tokens.mjs'
import { judge } from './check.mjs'
import { codedError, untilAborted, withDeadline } from './deadline.mjs'
import { instructionFor, isCustom } from './instruction.mjs'

/** The waits double from one second, so seven tries outlast a limit that is counted by the minute. */
const TRIES = { transient: 3, rate_limit: 7 }
const LONGEST_RETRY_AFTER_MS = 120_000
const HALVINGS = 4
/** Below this much room for its answer, a summariser gets the span in pieces. */
const ROOM_TO_ANSWER = 8192
/**
 * A summariser that reports less than this share of its input has not read the rest. A count below `least` is more
 * likely that of a server which leaves out what it had cached.
 */
const SHORT_READ = { share: 0.6, least: 2000 }

/**
 * @typedef {object} Terms
 * @property {string} focus
 * @property {import('./spending.mjs').Spending} spending
 * @property {AbortSignal} signal
 * @property {number} timeoutMs for all the summarisers together
 * @property {boolean} [isPatient] the last summariser has no deadline while its text still arrives
 * @property {boolean} [startsAfresh] it does not start from the user's draft
 *
 * @typedef {object} Brief
 * @property {Pick<Control, 'engine' | 'summarisers'>} control
 * @property {Agent} agent
 * @property {Policy} policy
 * @property {string | undefined} effort the session's
 * @property {Selection | undefined} cached the model and effort that have the session in their cache
 * @property {number} scale real tokens for each estimated one
 * @property {number} largest the largest summary that shrinks the session, in the meter's tokens
 * @property {boolean} isStuck
 *
 * @typedef {Terms & Brief} Assignment
 */

/** @param {Assignment} assignment @param {SummaryInput} input @returns {Promise<Summary>} */
export async function writeSummary(assignment, input) {
  const { control, signal, timeoutMs, isPatient } = assignment
  const endsAt = performance.now() + timeoutMs
  /** @type {Summary | undefined} */
  let unstructured
  let failure
  for (const [index, summariser] of control.summarisers.entries()) {
    const left = control.summarisers.length - index
    const renews = isPatient && left === 1
    try {
      const share = renews ? timeoutMs : (endsAt - performance.now()) / left
      const { summary, fault } = await withDeadline(signal, share, (limit, renew) => {
        const own = { ...assignment, signal: limit }
        return new SummaryWriter(own, summariser, left === 1, renews ? renew : undefined).write(input)
      })
      if (!fault) return summary
      unstructured ??= summary
    } catch (error) {
      signal.throwIfAborted()
      if (classify(error).kind === 'for_dsh') throw error
      failure = error
    }
  }
  if (unstructured) return { ...unstructured, usage: assignment.spending.usage }
  throw failure
}

/** One summariser's try at a span. */
class SummaryWriter {
  /** @param {Assignment} assignment @param {Summariser} summariser @param {boolean} isLast @param {() => void} [onProgress] */
  constructor(assignment, summariser, isLast, onProgress) {
    const { cached, effort, policy } = assignment
    this.assignment = assignment
    this.summariser = summariser
    this.isLast = isLast
    this.onProgress = onProgress
    this.safeguards = policy.safeguards
    this.isCached = cached !== undefined && keyOf(cached) === keyOf(summariser)
    // Another effort would miss the whole cache.
    const wanted = this.isCached ? cached?.reasoningEffort : effort
    this.effort = this.safeguards && summariser.efforts.includes(wanted ?? '') ? wanted : undefined
    this.cap = summariser.cap
    this.halvings = 0
    this.instructionTokens = INSTRUCTION_TOKENS + estimateText(instructionFor(policy.summary, '', assignment.focus))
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

  /** @param {SummaryInput} input @returns {Promise<{summary: Summary, fault: unknown}>} */
  async write(input) {
    const { provider, model, window } = this.summariser
    const size = this.sizeOf(input)
    /** @param {Method} method @param {{text: string, fault: unknown, result?: object | null}} answer */
    const made = (method, { text, fault, result = null }) => ({
      summary: { text, method, model: { provider, model }, usage: this.assignment.spending.usage, call: result },
      fault,
    })
    const room = this.roomBeside(0) - Math.min(this.cap, (window ?? 0) / 4)
    let pieceTokens = (room * Math.min(1, this.assignment.scale)) / PI_AI.overcount
    if (!this.safeguards || this.roomBeside(size) >= Math.min(this.cap, ROOM_TO_ANSWER, (window ?? Infinity) / 8)) {
      try {
        return made('summary', await this.ask(input))
      } catch (error) {
        pieceTokens = this.smaller(error, size, this.roomBeside(size) < this.cap)
      }
    }
    return made('pieces', await this.writeInPieces(transcriptOf(input), pieceTokens))
  }

  /**
   * @param {any} error
   * @param {number} size of the input that failed
   * @param {boolean} lackedRoom whether a smaller input would leave a cut-off answer more room
   * @returns {number} the size to try next
   * @throws the error, if a smaller input would not help
   */
  smaller(error, size, lackedRoom) {
    const { kind } = classify(error)
    const isTooLarge = kind === 'too_large' || (kind === 'refused' && this.assignment.isStuck)
    const helps = isTooLarge || error?.readTokens || (kind === 'cut_off' && lackedRoom)
    if (!this.safeguards || !helps || this.halvings === HALVINGS) throw error
    this.halvings += 1
    // The real window is unknown, and a provider may count the output cap against it.
    if (isTooLarge) this.cap = Math.min(this.cap, Math.max(ROOM_TO_ANSWER, Math.floor(size / 4)))
    // Its answer has to fit in what it reads, too.
    const readable = ((error?.readTokens ?? Infinity) * 0.75 - this.instructionTokens) / PI_AI.overcount
    return Math.min(size / 2, readable)
  }

  /** @param {string} transcript @param {number} firstLimit the most tokens in a request, the summary so far included */
  async writeInPieces(transcript, firstLimit) {
    let [rest, limit] = [transcript, firstLimit]
    let answer = { text: '', fault: /** @type {unknown} */ (null) }
    while (rest) {
      const tokens = limit / this.assignment.scale
      const piece = startOf(rest, Math.floor(Math.max(tokens - estimateText(answer.text), tokens / 4)))
      if (!piece) throw codedError('CONTEXT_WINDOW_EXCEEDED', "the summariser's window is too small")
      const input = inputOfText(piece, answer.text)
      try {
        const { text, fault } = await this.ask(input)
        answer = { text, fault }
        rest = rest.slice(piece.length)
      } catch (error) {
        limit = this.smaller(error, this.sizeOf(input), true)
      }
    }
    return answer
  }

  /** @param {SummaryInput} input */
  async ask(input) {
    const { signal } = this.assignment
    for (let tries = 1; ; tries += 1) {
      try {
        return await this.call(input)
      } catch (/** @type {any} */ error) {
        const { kind, retryAfterMs } = classify(error)
        if (!this.safeguards || signal.aborted) throw error
        // Nobody waits for a rate limit while another summariser is left.
        const most =
          kind === 'rate_limit' ? TRIES[this.isLast ? kind : 'transient'] : kind === 'transient' && TRIES[kind]
        if (kind === 'cut_off' && this.effort !== 'off' && this.summariser.efforts.includes('off')) {
          this.effort = 'off'
        } else if (most && tries < most && retryAfterMs <= LONGEST_RETRY_AFTER_MS) {
          await untilAborted(sleep(Math.max(retryAfterMs, 1000 * 2 ** (tries - 1)), null, { signal }), signal)
        } else if (!(error?.isSlip && this.isLast && tries === 1)) {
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
    const { control, agent, policy, focus, spending, largest } = this.assignment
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
      instruct: (native) => instructionFor(policy.summary, native, focus),
      onUsage: (reported) => {
        usage = reported
      },
      onProgress: (textTokens) => {
        this.onProgress?.()
        // Reasoning that is sent as text comes on top of the summary.
        if (this.safeguards && textTokens > largest + ROOM_TO_ANSWER) runaway.abort(tooLong())
      },
      signal,
    })
    const answer = await untilAborted(calling, signal).finally(() => {
      signal.removeEventListener('abort', billInput)
      spending.add(usage)
    })
    if (!this.safeguards && answer.result) return { ...answer, fault: null }
    this.checkRead(input, usage)
    return this.check(answer, size)
  }

  /** A server such as Ollama drops what does not fit, and tells it only by its count. @param {SummaryInput} input @param {TokenUsage | null} usage */
  checkRead(input, usage) {
    const { spending } = this.assignment
    const model = keyOf(this.summariser)
    const tokens = usage ? usage.input_tokens + usage.cache_read_tokens : 0
    const isAtLimit = spending.shortRead?.model === model && tokens >= spending.shortRead.tokens
    const isShort = tokens >= SHORT_READ.least && tokens < meterTokensOf([transcriptOf(input)]) * SHORT_READ.share
    if (!isShort && !isAtLimit) return
    spending.shortRead = { model, tokens }
    throw Object.assign(codedError('SHORT_READ', `the summariser read only ${tokens} tokens`), { readTokens: tokens })
  }

  /** @param {Awaited<ReturnType<typeof callSummariser>>} answer @param {number} spanTokens */
  check(answer, spanTokens) {
    const { policy, largest, isStuck } = this.assignment
    const asked = { instruction: answer.instruction, spanTokens, isCustom: isCustom(policy.summary) }
    const { text, fault } = judge({ ...answer, text: withoutRecords(answer.text) }, asked)
    // A model that slips into a tool call or into silence often does better at once, and the request is cached.
    const isSlip = fault?.code === 'SUMMARY_TOOL_CALL' || text.trim() === ''
    if (fault && !(isStuck && fault.code === 'SUMMARY_NO_STRUCTURE'))
      throw Object.assign(codedError(fault.code, fault.message), { isSlip })
    if (meterTokensOf([text]) > largest) throw tooLong()
    return { text, fault, result: text === answer.text ? answer.result : null }
  }
}

const tooLong = () => codedError('NOT_SMALLER', 'the summary is too long to shrink the session')

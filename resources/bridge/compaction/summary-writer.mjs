// Gets one checked summary out of the summarisers, with retries, and in pieces where need be.
import { setTimeout as sleep } from 'node:timers/promises'
import { callSummariser, classify } from '../dsh/summary-call.mjs'
import { estimateInput } from '../dsh/surface.mjs'
import { inputOfText, transcriptOf } from '../dsh/transcript.mjs'
import { keyOf } from '../models.mjs'
import { estimateText, startOf } from '../tokens.mjs'
import { judge } from './check.mjs'
import { codedError, untilAborted } from './deadline.mjs'
import { instructionFor, isCustom } from './instruction.mjs'

const TRIES = 3
const FIRST_BACKOFF_MS = 1000
const LONGEST_RETRY_AFTER_MS = 120_000
const HALVINGS = 4
/** Below this much room for its answer, a summariser gets the span in pieces. */
const ROOM_TO_ANSWER = 8192
const ESTIMATE_MARGIN = 1.05
const NATIVE_INSTRUCTION_TOKENS = 700

/**
 * @typedef {object} Assignment
 * @property {Pick<Control, 'engine' | 'summarisers' | 'cachedBy'>} control
 * @property {Agent} agent
 * @property {Policy} policy
 * @property {string | undefined} effort the session's
 * @property {string} focus
 * @property {number} scale real tokens for each estimated one
 * @property {import('./spending.mjs').Spending} spending
 * @property {AbortSignal} signal
 */

/** @param {Assignment} assignment @param {SummaryInput} input @returns {Promise<Summary>} */
export async function writeSummary(assignment, input) {
  let failure
  for (const summariser of assignment.control.summarisers) {
    try {
      return await new SummaryWriter(assignment, summariser).write(input)
    } catch (error) {
      assignment.signal.throwIfAborted()
      if (classify(error).kind === 'for_dsh') throw error
      failure = error
    }
  }
  throw failure
}

/** One summariser's try at a span. */
class SummaryWriter {
  /** @param {Assignment} assignment @param {Summariser} summariser */
  constructor(assignment, summariser) {
    this.assignment = assignment
    this.summariser = summariser
    this.careful = assignment.policy.safeguards
    this.effort = this.careful && summariser.efforts.includes(assignment.effort ?? '') ? assignment.effort : undefined
    this.cap = summariser.cap
    this.halvings = 0
  }

  /** @param {SummaryInput} input */
  sizeOf(input) {
    return Math.round(estimateInput(input) * this.assignment.scale)
  }

  /** What the window leaves beside an input of this size. @param {number} tokens */
  roomBeside(tokens) {
    const { policy, focus } = this.assignment
    const instruction = NATIVE_INSTRUCTION_TOKENS + estimateText(instructionFor(policy.summary, '', focus))
    return (this.summariser.window ?? Infinity) - Math.ceil(tokens * ESTIMATE_MARGIN) - instruction
  }

  /** @param {SummaryInput} input @returns {Promise<Summary>} */
  async write(input) {
    const { provider, model, window } = this.summariser
    const size = this.sizeOf(input)
    const made = { model: { provider, model }, call: null }
    const needed = Math.min(this.cap, ROOM_TO_ANSWER, (window ?? Infinity) / 8)
    let pieceTokens = (this.roomBeside(0) - Math.min(this.cap, (window ?? 0) / 4)) / ESTIMATE_MARGIN
    if (!this.careful || this.roomBeside(size) >= needed) {
      try {
        const { text, result } = await this.ask(input)
        return { ...made, text, method: 'summary', usage: this.assignment.spending.usage, call: result }
      } catch (error) {
        pieceTokens = this.halve(error, size)
      }
    }
    const text = await this.writeInPieces(transcriptOf(input), pieceTokens)
    return { ...made, text, method: 'pieces', usage: this.assignment.spending.usage }
  }

  /** @param {unknown} error @param {number} refused @returns {number} the size to try next */
  halve(error, refused) {
    if (!this.careful || classify(error).kind !== 'too_large' || this.halvings === HALVINGS) throw error
    this.halvings += 1
    // The real window is unknown, and a provider may count the output cap against it.
    this.cap = Math.min(this.cap, Math.max(ROOM_TO_ANSWER, Math.floor(refused / 4)))
    return refused / 2
  }

  /** @param {string} transcript @param {number} firstLimit the most tokens in a request, the summary so far included */
  async writeInPieces(transcript, firstLimit) {
    let [rest, summary, limit] = [transcript, '', firstLimit]
    while (rest) {
      const tokens = limit / this.assignment.scale
      const piece = startOf(rest, Math.floor(Math.max(tokens - estimateText(summary), tokens / 4)))
      if (!piece) throw codedError('CONTEXT_WINDOW_EXCEEDED', "the summariser's window is too small")
      const input = inputOfText(piece, summary)
      try {
        summary = (await this.ask(input)).text
        rest = rest.slice(piece.length)
      } catch (error) {
        limit = this.halve(error, this.sizeOf(input))
      }
    }
    return summary
  }

  /** @param {SummaryInput} input */
  async ask(input) {
    for (let tries = 1; ; tries += 1) {
      try {
        return await this.call(input)
      } catch (error) {
        const { kind, retryAfterMs } = classify(error)
        if (!this.careful || this.assignment.signal.aborted) throw error
        if (kind === 'cut_off' && this.effort !== 'off' && this.summariser.efforts.includes('off')) {
          this.effort = 'off'
        } else if (kind === 'passing' && tries < TRIES && retryAfterMs <= LONGEST_RETRY_AFTER_MS) {
          const backoff = FIRST_BACKOFF_MS * 2 ** (tries - 1)
          await sleep(Math.max(retryAfterMs, backoff), null, { signal: this.assignment.signal })
        } else {
          throw error
        }
      }
    }
  }

  /** @param {number} size of the input @returns {number | null} */
  maxTokensFor(size) {
    const { hasLimit } = this.summariser
    const cap = Math.min(this.cap, Math.max(this.roomBeside(size), 1))
    // With no declared limit, only the adapter knows what the provider allows.
    return hasLimit || cap < ROOM_TO_ANSWER ? cap : null
  }

  /** @param {SummaryInput} input */
  async call(input) {
    const { control, agent, policy, focus, spending, signal } = this.assignment
    const size = this.sizeOf(input)
    /** @type {TokenUsage | null} */
    let usage = null
    // A provider bills the input of a call that is broken off, and reports nothing.
    const cached = control.cachedBy === keyOf(this.summariser) && input.tools !== undefined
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
      signal,
    })
    const answer = await untilAborted(calling, signal).finally(() => {
      signal.removeEventListener('abort', billInput)
      spending.add(usage)
    })
    if (!this.careful && answer.result) return answer
    const { text, fault } = judge(answer, {
      instruction: answer.instruction,
      spanTokens: size,
      isCustom: isCustom(policy.summary),
    })
    if (fault) throw codedError(fault.code, fault.message)
    return { text, result: text === answer.text ? answer.result : null }
  }
}

// Gets one summary out of the summarisers: each in its turn, and in pieces where need be.
import { PI_AI } from '../dsh/budget.mjs'
import { failureOf, isForSize, isOverflow, isRateLimit } from '../dsh/failures.mjs'
import { inputOfText, transcriptOf } from '../dsh/transcript.mjs'
import { estimateText, startOf } from '../tokens.mjs'
import { codedError, withDeadline } from './deadline.mjs'
import { ROOM_TO_ANSWER, SummariserClient } from './summariser-client.mjs'

const HALVINGS = 4

/**
 * @typedef {object} Assignment
 * @property {Pick<Control, 'engine' | 'summarisers'>} control
 * @property {Agent | null} agent
 * @property {Policy} policy
 * @property {string} focus
 * @property {string} edited the user's own summary of the earlier part
 * @property {string | undefined} effort the session's
 * @property {Selection | undefined} cached the model and effort that have the session in their cache
 * @property {number} scale real tokens for each estimated one
 * @property {number} largest the largest summary that is of use
 * @property {import('./spending.mjs').Spending} spending
 * @property {AbortSignal} signal
 * @property {number} timeoutMs for all the summarisers together
 */

/** @param {Assignment} assignment @param {SummaryInput} input @returns {Promise<Summary>} */
export async function writeSummary(assignment, input) {
  const { control, signal, timeoutMs } = assignment
  const endsAt = performance.now() + timeoutMs
  let failure
  for (const [index, summariser] of control.summarisers.entries()) {
    const left = control.summarisers.length - index
    try {
      return await withDeadline(signal, (endsAt - performance.now()) / left, (limit) =>
        new SummaryWriter(new SummariserClient({ ...assignment, signal: limit }, summariser, left === 1)).write(input),
      )
    } catch (error) {
      signal.throwIfAborted()
      failure = error
    }
  }
  throw failure
}

/** One summariser's try at a span. */
class SummaryWriter {
  /** @param {SummariserClient} client */
  constructor(client) {
    this.client = client
    this.halvings = 0
  }

  /** @param {SummaryInput} session @returns {Promise<Summary>} */
  async write(session) {
    const { client } = this
    const { provider, model, window } = client.summariser
    // Another model has no cache to lose, and may refuse tool turns, thinking or images that it did not make itself.
    const input = client.isCached ? session : inputOfText(transcriptOf(session))
    const size = client.sizeOf(input)
    const room = client.roomBeside(0) - Math.min(client.cap, (window ?? 0) / 4)
    let pieceTokens = (room * Math.min(1, client.assignment.scale)) / PI_AI.overcount
    if (client.roomBeside(size) >= Math.min(client.cap, ROOM_TO_ANSWER, (window ?? Infinity) / 8)) {
      try {
        return { text: await client.ask(input), method: 'summary', model: { provider, model } }
      } catch (error) {
        pieceTokens = this.smaller(error, size, client.roomBeside(size) < client.cap)
      }
    }
    const text = await this.writeInPieces(transcriptOf(session), pieceTokens)
    return { text, method: 'pieces', model: { provider, model } }
  }

  /**
   * @param {any} error
   * @param {number} size of the input that failed
   * @param {boolean} lackedRoom whether a smaller input would leave a cut-off answer more room
   * @returns {number} the size to try next
   * @throws the error, if a smaller input would not help
   */
  smaller(error, size, lackedRoom) {
    const { client } = this
    const failure = failureOf(error)
    const isTooLarge = isForSize(failure) === 'yes' || (isOverflow(failure) && !isRateLimit(failure))
    // A transcript has no images.
    const helps = isTooLarge || ['SHORT_READ', 'IMAGE_OFFLOAD_REQUIRED'].includes(failure.code)
    if (!(helps || (failure.code === 'MAX_TOKENS' && lackedRoom)) || this.halvings === HALVINGS) throw error
    this.halvings += 1
    // The real window is unknown, and a provider may count the output cap against it.
    if (isTooLarge) client.cap = Math.min(client.cap, Math.max(ROOM_TO_ANSWER, Math.floor(size / 4)))
    // Its answer has to fit in what it reads, too.
    const readable = ((error?.readTokens ?? Infinity) * 0.75 - client.instructionTokens) / PI_AI.overcount
    return Math.min(size / 2, readable)
  }

  /** @param {string} transcript @param {number} firstLimit the most tokens in a request, the summary so far included */
  async writeInPieces(transcript, firstLimit) {
    const { client } = this
    let [rest, limit] = [transcript, firstLimit]
    let summary = ''
    while (rest) {
      const tokens = limit / client.assignment.scale
      const piece = startOf(rest, Math.floor(Math.max(tokens - estimateText(summary), tokens / 4)))
      if (!piece) throw codedError('CONTEXT_WINDOW_EXCEEDED', "the summariser's window is too small")
      const input = inputOfText(piece, summary)
      try {
        summary = await client.ask(input)
        rest = rest.slice(piece.length)
      } catch (error) {
        limit = this.smaller(error, client.sizeOf(input), true)
      }
    }
    return summary
  }
}

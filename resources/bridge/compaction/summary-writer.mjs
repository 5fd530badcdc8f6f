// Gets one summary out of the summarisers: each in its turn, and in pieces where need be.
import { PI_AI } from '../dsh/budget.mjs'
import { classify } from '../dsh/failures.mjs'
import { inputOfText, transcriptOf } from '../dsh/transcript.mjs'
import { estimateText, startOf } from '../tokens.mjs'
import { codedError, withDeadline } from './deadline.mjs'
import { ROOM_TO_ANSWER, SummariserClient } from './summariser-client.mjs'

const HALVINGS = 4

/**
 * @typedef {object} Terms
 * @property {string} focus
 * @property {import('./spending.mjs').Spending} spending
 * @property {AbortSignal} signal
 * @property {number} timeoutMs for all the summarisers together
 * @property {boolean} [isPatient] the last summariser has no deadline while its text still arrives
 * @property {boolean} [isUnchecked] any text is taken for a summary, as DSH takes it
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
        return new SummaryWriter(new SummariserClient(own, summariser, left === 1, renews ? renew : undefined)).write(
          input,
        )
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
  /** @param {SummariserClient} client */
  constructor(client) {
    this.client = client
    this.halvings = 0
  }

  /** @param {SummaryInput} input @returns {Promise<{summary: Summary, fault: unknown}>} */
  async write(input) {
    const { client } = this
    const { provider, model, window } = client.summariser
    const size = client.sizeOf(input)
    /** @param {Method} method @param {{text: string, fault: unknown, result?: object | null}} answer */
    const made = (method, { text, fault, result = null }) => ({
      summary: { text, method, model: { provider, model }, usage: client.assignment.spending.usage, call: result },
      fault,
    })
    const room = client.roomBeside(0) - Math.min(client.cap, (window ?? 0) / 4)
    let pieceTokens = (room * Math.min(1, client.assignment.scale)) / PI_AI.overcount
    if (
      !client.safeguards ||
      client.roomBeside(size) >= Math.min(client.cap, ROOM_TO_ANSWER, (window ?? Infinity) / 8)
    ) {
      try {
        return made('summary', await client.ask(input))
      } catch (error) {
        pieceTokens = this.smaller(error, size, client.roomBeside(size) < client.cap)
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
    const { client } = this
    const { kind } = classify(error)
    const isTooLarge = kind === 'too_large' || (kind === 'refused' && client.assignment.isStuck)
    const helps = isTooLarge || error?.readTokens || (kind === 'cut_off' && lackedRoom)
    if (!client.safeguards || !helps || this.halvings === HALVINGS) throw error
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
    let answer = { text: '', fault: /** @type {unknown} */ (null) }
    while (rest) {
      const tokens = limit / client.assignment.scale
      const piece = startOf(rest, Math.floor(Math.max(tokens - estimateText(answer.text), tokens / 4)))
      if (!piece) throw codedError('CONTEXT_WINDOW_EXCEEDED', "the summariser's window is too small")
      const input = inputOfText(piece, answer.text)
      try {
        const { text, fault } = await client.ask(input)
        answer = { text, fault }
        rest = rest.slice(piece.length)
      } catch (error) {
        limit = this.smaller(error, client.sizeOf(input), true)
      }
    }
    return answer
  }
}

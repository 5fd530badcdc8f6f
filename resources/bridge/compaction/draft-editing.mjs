// What the user can do with a session's summary: read the draft, ask for one, edit it, or correct a committed one.
import { failureOf } from '../dsh/failures.mjs'
import { NO_MODEL } from '../dsh/log.mjs'
import { estimateText } from '../tokens.mjs'
import { largestSummaryOf, nextStep, usualCheckpointOf } from './decision.mjs'
import { Draft, lastCoveredOf } from './draft.mjs'
import { committedIn } from './reading.mjs'
import { tokensOf } from './span.mjs'

/**
 * @typedef {import('./compactor.mjs').Compactor} Compactor
 * @typedef {import('./reading.mjs').Reading} Reading
 * @typedef {{status: string, draft?: object, reason?: string, error?: string, error_code?: string, max_tokens?: number}} Reply
 */

/** @template T @param {Compactor} compactor @param {(reading: Reading) => T | Promise<T>} act @returns {Promise<T | Reply>} */
async function withReading(compactor, act) {
  const plan = await compactor.session.plan()
  const reading = plan.control?.isDriven && compactor.read({ ...plan, control: plan.control })
  if (!reading) return { status: 'failed', error: "the bridge does not control this session's compactions" }
  if (!compactor.isBusy()) compactor.followSettings(plan)
  return act(reading)
}

/** What Compact now would do if there were no edit. @param {Reading} reading */
const plainStepOf = (reading) => nextStep({ ...reading, hasEdit: false }, { kind: 'request', tail: true })

/** A summary that is used at once has to fit in that checkpoint. @param {Reading} reading */
function maxTokensOf(reading) {
  const step = plainStepOf(reading)
  const room = step.action === 'checkpoint' ? Math.max(0, step.most - reading.leastTokens) : Infinity
  return Math.floor(Math.min(largestSummaryOf(reading), room) / Math.max(1, reading.scale))
}

/** @param {Compactor} compactor @param {Reading} reading @returns {Promise<Reply>} */
async function replyFor({ drafts, steps, session }, reading) {
  const draft = drafts.writing ?? drafts.ready
  if (!draft) return { status: 'none' }
  const { revision, state, origin, focus, summary } = draft
  const committed = plainStepOf(reading).action === 'nothing' && committedIn(session.agent.session, reading.nodes)
  const step = usualCheckpointOf(reading)
  const rest = (committed ? committed.rest : await steps.textsOf(reading, step, null)).join('\n')
  const kept = reading.tokens - tokensOf(reading.nodes.slice(0, committed ? 1 : step.cut))
  return {
    status: state,
    draft: {
      revision,
      state,
      origin,
      focus: focus || null,
      text: summary?.text ?? null,
      rest,
      used_tokens: reading.tokens,
      left_tokens: Math.round(kept + estimateText(`${summary?.text ?? ''}${rest}`) * reading.scale),
      max_tokens: maxTokensOf(reading),
    },
  }
}

/** @param {Compactor} compactor */
export const readDraft = (compactor) => withReading(compactor, (reading) => replyFor(compactor, reading))

/** Waits for the draft that the next compaction will use, and has one written if need be. @param {Compactor} compactor @param {{focus: string, rewrite: boolean}} wish */
export const askForDraft = (compactor, { focus, rewrite }) =>
  withReading(compactor, async (reading) => {
    const { drafts } = compactor
    if (compactor.isBusy()) return { status: 'busy' }
    let draft = drafts.writing ?? drafts.ready
    if (!draft || focus || rewrite) {
      const step = plainStepOf(reading)
      if (step.action === 'nothing') return { status: 'nothing', reason: step.reason }
      draft = drafts.write(reading, 'asked', { focus, keepsEdit: !rewrite })
    } else if (draft.origin === 'ahead') {
      draft.origin = 'asked'
      compactor.touch()
    }
    await draft.settled
    if (draft.summary) return readDraft(compactor)
    const { code, message } = failureOf(draft.error)
    return code === 'CANCELLED' ? { status: 'cancelled' } : { status: 'failed', error: message, error_code: code }
  })

/** @param {string} text @param {number} upTo @param {Draft | null} source */
function editedDraft(text, upTo, source) {
  const draft = new Draft('edited', upTo, source?.focus ?? '')
  draft.summary = { method: 'summary', model: NO_MODEL.user, ...source?.summary, text }
  return draft
}

/**
 * The user's text is not checked for its form. An empty one drops the summary that the context holds.
 * @param {Compactor} compactor
 * @param {string} text
 * @param {number} [revision] of the draft that they edited. Without it, any draft is replaced
 */
export const replaceDraft = (compactor, text, revision) =>
  withReading(compactor, async (reading) => {
    const { ready } = compactor.drafts
    if (compactor.isBusy()) return { status: 'busy' }
    if (revision !== undefined && revision !== ready?.revision) {
      const reply = await replyFor(compactor, reading)
      return { ...reply, status: reply.draft ? 'stale' : 'gone' }
    }
    const step = plainStepOf(reading)
    const committed = committedIn(compactor.session.agent.session, reading.nodes)
    if (step.action === 'nothing' && !ready && !committed) return { status: 'nothing', reason: step.reason }
    const largest = maxTokensOf(reading)
    // An empty file is more likely a mistake where it would take a draft's place, or has nothing to drop.
    const isEmpty = text.trim() === '' && (ready !== null || !committed?.summary)
    const refusal = isEmpty ? 'empty' : estimateText(text) > largest && 'too_large'
    if (refusal) return { ...(await replyFor(compactor, reading)), status: refusal, max_tokens: largest }
    const corrected = step.action === 'nothing' ? committed?.upTo : undefined
    compactor.drafts.putEdited(
      editedDraft(text, ready?.upTo ?? corrected ?? lastCoveredOf(reading.nodes), ready),
      ready,
    )
    return replyFor(compactor, reading)
  })

/** The summary of the checkpoint that the context holds. @param {Compactor} compactor */
export const readCommitted = (compactor) =>
  withReading(compactor, (reading) => {
    const committed = committedIn(compactor.session.agent.session, reading.nodes)
    const rest = committed?.rest.join('\n') ?? null
    return { text: committed?.summary?.text ?? null, rest, max_tokens: largestSummaryOf(reading) }
  })

/**
 * An edit of the next summary stays as it is.
 * @param {import('./request.mjs').Requests} requests
 * @param {string} text
 */
export const correctCommitted = (requests, text) =>
  withReading(requests.compactor, async (reading) => {
    const { compactor } = requests
    const committed = committedIn(compactor.session.agent.session, reading.nodes)
    if (compactor.isBusy()) return { status: 'busy' }
    if (!committed) return { status: 'nothing', reason: 'too_small' }
    const largest = largestSummaryOf(reading)
    if (estimateText(text) > largest) return { status: 'too_large', max_tokens: largest }
    const correction = editedDraft(text, committed.upTo, null)
    return requests.submit({ cause: 'manual', wait: true, focus: '', tail: true, model: true, correction })
  })

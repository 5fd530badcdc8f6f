// What the user can do with a session's draft: read it, ask for one, or edit it.
import { classify } from '../dsh/failures.mjs'
import { NO_MODEL } from '../dsh/log.mjs'
import { FRAME_TOKENS, meterTokensOf } from '../dsh/surface.mjs'
import { estimateText } from '../tokens.mjs'
import { decide, leftBy } from './decision.mjs'
import { Draft } from './draft.mjs'
import { tokensOf } from './span.mjs'

/**
 * @typedef {import('./compactor.mjs').Compactor} Compactor
 * @typedef {import('./situation.mjs').Situation} Situation
 * @typedef {{status: string, draft?: object, reason?: string, error?: string, error_code?: string, max_tokens?: number}} Reply
 */

/** @param {Compactor} compactor @param {(situation: Situation) => Reply | Promise<Reply>} act @returns {Promise<Reply>} */
async function withSituation(compactor, act) {
  const plan = await compactor.session.plan()
  const situation = plan.control && compactor.look({ ...plan, control: plan.control })
  if (!situation) return { status: 'failed', error: "the bridge does not control this session's compactions" }
  if (!compactor.isBusy()) compactor.drafts.check(situation)
  return act(situation)
}

/**
 * The largest summary that shrinks the session and leaves its records whole, in the tokens of a text like this one.
 * It has to pass DSH's meter, and to be truly smaller too, since the meter counts Chinese low.
 * @param {Situation} situation
 * @param {number} cut
 * @param {string} text
 */
function largestAt(situation, cut, text) {
  const byMeter = situation.largestCheckpoint(cut) - meterTokensOf(situation.recordsAt(cut))
  const span = tokensOf(situation.surface.nodes.slice(0, cut)) / Math.max(1, situation.scale)
  const inTruth = Math.min(span - FRAME_TOKENS, situation.capacity / 2) - situation.recordTokens(cut)
  const width = text ? estimateText(text) / Math.ceil(text.length / 4) : 1
  return Math.max(0, Math.floor(Math.min((byMeter - meterTokensOf([''])) * width, inTruth)))
}

/** @param {Situation} situation @param {Draft | undefined} draft @returns {Reply} */
function replyFor(situation, draft) {
  if (!draft) return { status: 'none' }
  const { revision, origin, focus, summary, cut } = draft
  const state = summary ? 'ready' : 'preparing'
  return {
    status: state,
    draft: {
      revision,
      state,
      origin,
      focus: focus || null,
      text: summary?.text ?? null,
      rest: situation.recordsAfter(cut, summary?.text ?? '').join('\n'),
      used_tokens: situation.surface.tokens,
      left_tokens: Math.round(leftBy(situation, draft)),
      max_tokens: largestAt(situation, cut, summary?.text ?? ''),
    },
  }
}

/** Where Compact now would cut with no draft. @param {Situation} situation */
const decideAfresh = (situation) => decide({ ...situation, drafts: [] }, 'request')

/** @param {Compactor} compactor */
export const readDraft = (compactor) =>
  withSituation(compactor, (situation) => replyFor(situation, situation.drafts[0]))

/** Waits for the draft that the next compaction will use, and has one written if need be. @param {Compactor} compactor @param {{focus: string, rewrite: boolean}} wish */
export const askForDraft = (compactor, { focus, rewrite }) =>
  withSituation(compactor, async (situation) => {
    const { drafts } = compactor
    if (compactor.isBusy()) return { status: 'busy' }
    let draft = drafts.current
    if (!draft || focus || rewrite) {
      const decision = decideAfresh(situation)
      if (decision.action !== 'summarise')
        return { status: 'nothing', ...('reason' in decision && { reason: decision.reason }) }
      draft = new Draft(situation, decision.cut, 'asked', focus)
      draft.write(situation)
      drafts.add(draft)
    } else if (!draft.isUsers) {
      drafts.adopt(draft)
    }
    await draft.settled
    if (draft.summary) {
      compactor.breaker.reset()
      return readDraft(compactor)
    }
    const { code } = classify(draft.error)
    if (code === 'CANCELLED') return { status: 'cancelled' }
    return { status: 'failed', error: String(/** @type {any} */ (draft.error)?.message), error_code: code }
  })

/**
 * The user's text is not checked for its form.
 * @param {Compactor} compactor
 * @param {string} text
 * @param {number} [revision] of the draft that they edited. Without it, their own draft is replaced, or else any
 */
export const replaceDraft = (compactor, text, revision) =>
  withSituation(compactor, (situation) => {
    const { drafts } = compactor
    const { current } = drafts
    if (compactor.isBusy()) return { status: 'busy' }
    // A background draft that starts from the user's own does not make their open editor stale.
    // It covers more messages than they have read, so their text must not stand for its span either.
    const edited =
      revision === undefined
        ? (drafts.all.find((draft) => draft.isUsers && draft.summary) ?? current)
        : drafts.all.find((draft) => draft.revision === revision)
    if (revision !== undefined && !edited)
      return { ...replyFor(situation, current), status: current ? 'stale' : 'gone' }
    const place = edited ?? decideAfresh(situation)
    if (!('cut' in place)) return { status: 'nothing', ...('reason' in place && { reason: place.reason }) }
    const largest = largestAt(situation, place.cut, text)
    const refusal = text.trim() === '' ? 'empty' : estimateText(text) > largest && 'too_large'
    if (refusal) return { ...replyFor(situation, current), status: refusal, max_tokens: largest }
    const source = edited?.summary ? edited : undefined
    const draft = new Draft(situation, place.cut, 'edited', source?.focus)
    draft.summary = { method: 'summary', model: NO_MODEL.user, usage: null, ...source?.summary, text, call: null }
    if (source) Object.assign(draft, { spending: source.spending, durationMs: source.durationMs })
    drafts.add(draft, source)
    compactor.breaker.reset()
    return replyFor(situation, draft)
  })

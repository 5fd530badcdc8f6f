// Words for the panel's three rows, and for the page behind each: the largest results, the notes, and the hand-off.
import { causeOf, shortCount } from './words.mjs'

/** One refusal may be chance. */
const REFUSALS_BEFORE_OFFER = 2

/** @param {PillReport} report */
export const isRefused = ({ refused_turns, state }) => refused_turns >= REFUSALS_BEFORE_OFFER && state === 'idle'

/** @param {Translate} t @param {number[]} ids @returns {PillOffer} */
const takeBack = (t, ids) => ({
  part: 'take-back',
  label: t('put_away.take_back'),
  press: { action: 'take_back', ids },
})

/** @param {Translate} t @param {PillReport} report @returns {PillNote | null} */
export function refusedNote(t, report) {
  if (!isRefused(report)) return null
  const waiting = report.put_away_waiting ?? []
  if (waiting.length > 0)
    return {
      tone: 'warning',
      text: t('put_away.last_step_done', { count: waiting.length }),
      offer: takeBack(t, waiting),
    }
  const press = { action: 'put_away', last_step: true }
  const offer = { part: 'last-step', label: t('put_away.last_step'), press }
  return { tone: 'error', text: t('put_away.refused_turns', { count: report.refused_turns }), offer }
}

/** A subagent has no notes, and cannot be handed off. @param {Translate} t @param {PillStanding} standing @returns {PillRow[]} */
export function rowsOf(t, { report: { put_away_waiting = [], parent_id, handoff }, notes }) {
  const count = put_away_waiting.length
  const results = {
    page: 'results',
    label: t('context.largest'),
    detail: count ? t('page_pill.results.count', { count }) : '',
  }
  if (parent_id) return [results]
  const progress = handoff?.state === 'done' ? 'page_pill.handoff.ready' : 'page_pill.status.handing_off'
  return [
    results,
    { page: 'notes', label: t('page_pill.notes'), detail: notes.text?.trim().split('\n')[0] ?? '' },
    { page: 'handoff', label: t('handoff.action'), detail: handoff ? t(progress) : '' },
  ]
}

/** @param {Translate} t @param {PillContext} context @returns {PillResultsPage} */
function resultsPage(t, context) {
  const page = { name: /** @type {const} */ ('results'), title: t('context.largest') }
  if (context.error) return { ...page, items: [], hint: t('page_pill.results.unread', { cause: context.error }) }
  const { items, waiting, put_away_blocked: blocked } = context
  const others = waiting.filter(({ id }) => !items.some((item) => item.id === id))
  const rows = [...items, ...others].map(({ id, label, tokens, waiting }) => {
    const putAway = { part: 'put-away', label: t('put_away.action'), press: { action: 'put_away', ids: [id] } }
    const offer = waiting ? takeBack(t, [id]) : blocked ? undefined : putAway
    return { id, label, size: `≈${shortCount(tokens)}`, waiting, offer }
  })
  if (rows.length === 0) return { ...page, items: [], hint: t('context.no_items') }
  const sizes = {
    freed: `≈${shortCount(context.waiting_freed_tokens)}`,
    uncached: `≈${shortCount(context.waiting_uncached_tokens)}`,
  }
  const effect = context.waiting_uncached_tokens ? 'page_pill.results.waiting' : 'put_away.effect_free'
  const hint = waiting.length > 0 ? t(effect, sizes) : t('page_pill.results.hint')
  return { ...page, items: rows, hint: blocked ? t(`put_away.refused.${blocked}`) : hint }
}

/** @param {Translate} t @param {PillStanding['notes']} notes @returns {PillNotesPage} */
function notesPage(t, { text = '', in_force, has_project_notes }) {
  const hint = has_project_notes ? 'page_pill.notes.hint.project' : 'page_pill.notes.hint'
  return {
    name: 'notes',
    title: t('page_pill.notes'),
    hint: t(in_force ? hint : 'page_pill.notes.hint.off'),
    text,
    placeholder: t('page_pill.notes.example'),
    save: t('page_pill.notes.save'),
    saved: t('page_pill.notes.saved'),
    discard: t('page_pill.notes.discard'),
  }
}

/** @param {Translate} t @param {PillReport} report @returns {PillHandoffPage} */
function handoffPage(t, { handoff, started }) {
  const page = { name: /** @type {const} */ ('handoff'), title: t('handoff.action') }
  const goal = { label: t('handoff.goal'), placeholder: t('handoff.default_goal') }
  if (!handoff) {
    const button = { action: 'hand_off', label: t('handoff.start'), enabled: started }
    return { ...page, goal, hint: t('handoff.explained'), button }
  }
  if (handoff.state !== 'done') {
    const button = { action: 'cancel_handoff', label: t('action.cancel'), enabled: true }
    return { ...page, goal, hint: t(handoff.state === 'waiting' ? 'handoff.waiting' : 'handoff.writing'), button }
  }
  const { title, session_id, summary_error } = handoff
  return {
    ...page,
    hint: t('handoff.done', { title }),
    warning: summary_error ? t('handoff.outline_only', { cause: causeOf(t, { kind: summary_error }) }) : undefined,
    button: { action: 'open', label: t('page_pill.handoff.open'), enabled: true },
    sessionId: session_id,
  }
}

/** @param {Reader} reader @param {PillStanding} standing @returns {PillPage | undefined} */
export function pageOf({ t, page }, { report, notes, context }) {
  if (context) return resultsPage(t, context)
  if (page === 'notes') return notesPage(t, notes)
  return page === 'handoff' ? handoffPage(t, report) : undefined
}

/** @param {string} family of the sentences for its refusals @param {any} reply @returns {PillNotice} */
function refusalNotice(family, { reason, id, error }) {
  const words = (/** @type {Translate} */ t) =>
    t(`${family}.refused.${reason}`, { id }) || t('page_pill.refused', { cause: error ?? reason })
  return { status: 'page_pill.status.not_done', words, failed: true }
}

/** @param {any} reply the bridge's */
export const putAwayNoticeOf = (reply) => (reply.status === 'waiting' ? null : refusalNotice('put_away', reply))

/** @param {any} outcome the bridge's */
export const handoffNoticeOf = (outcome) =>
  ['done', 'cancelled'].includes(outcome.status) ? null : refusalNotice('handoff', outcome)

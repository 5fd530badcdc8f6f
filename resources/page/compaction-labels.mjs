// Words for the compaction under way, the last result, and whatever keeps a session from compacting.
import { ago, causeOf, elapsed, shortCount } from './words.mjs'

const CANNOT_COMPACT = ['no_engine', 'unsupported']
/** By the record's method. @type {Record<string, string>} */
const RESULTS = {
  outline: 'page_pill.result.outline',
  put_away: 'page_pill.result.put_away',
  trim: 'page_pill.result.trim',
}
/** By the outcome's reason. @type {Record<string, string>} */
const WHY_NOTHING = {
  just_compacted: 'page_pill.nothing.just_compacted',
  too_small: 'page_pill.nothing.too_small',
  unseen: 'page_pill.nothing.unseen',
}

/** @type {(status: string, key: string, failed?: boolean) => PillNotice} */
const plainNotice = (status, key, failed = false) => ({ status, words: (t) => t(key), failed })

export const INTERRUPTED = plainNotice('page_pill.status.interrupted', 'page_pill.interrupted', true)

/** Sizes that were rebuilt from the log are marked as estimates, as in the app. @param {PillRecord} record */
export const sizesOf = ({ before_tokens, after_tokens, estimated }) => ({
  before: `${estimated ? '≈' : ''}${shortCount(before_tokens)}`,
  after: shortCount(after_tokens),
})

/** @param {Reader} reader @param {PillReport} report */
export function resultOf({ t, now }, report) {
  const { last } = report
  if (report.state === 'compacting')
    return t('page_pill.result.running', { time: elapsed(now - (report.compacting_since ?? now)) })
  if (report.queued) return t('page_pill.result.queued')
  if (!last) return t(report.compacted_seq ? 'page_pill.result.earlier' : 'page_pill.result.none')
  const when = ago(t, last.at, now)
  if (last.ok) return t(RESULTS[last.method] ?? 'page_pill.result.done', { when, ...sizesOf(last) })
  return t(last.error === 'CANCELLED' ? 'page_pill.result.cancelled' : 'page_pill.result.failed', { when })
}

/** Only a compaction that the bridge drives can have an outline. @param {Translate} t @param {PillReport} report @returns {PillOffer | undefined} */
function outlineOffer(t, { driven }) {
  if (!driven) return undefined
  const press = { action: 'compact', model: false }
  return { part: 'outline', label: t('page_pill.outline'), hint: t('page_pill.outline.hint'), press }
}

/** A higher threshold is no help where the tools' definitions and the like fill the trigger. @param {Translate} t @param {PillReport} report */
function pauseOf(t, { fixed_part }) {
  if (!fixed_part) return t('page_pill.paused')
  const groups = fixed_part.groups.map(
    ({ kind, name, tokens }) => `${name || t(`context.kind.${kind}`)} ≈${shortCount(tokens)}`,
  )
  return t('page_pill.paused.fixed', { tokens: shortCount(fixed_part.tokens), groups: groups.join(' · ') })
}

/** @param {Translate} t @param {PillReport} report @returns {PillNote | null} */
function blockedNote(t, { blocked_by, model, window_tokens, reserve_tokens }) {
  if (!blocked_by) return null
  const values = { model, window: shortCount(window_tokens), reserve: shortCount(reserve_tokens) }
  const text = t(`blocked.${blocked_by}`, values) || t('blocked.fault')
  return { tone: blocked_by === 'off' ? 'plain' : 'error', text }
}

/** @param {Translate} t @param {PillReport} report @returns {PillNote[]} */
export function notesOf(t, report) {
  const { failure, summary_failure, short_read, trigger_if_fitted } = report
  /** @type {(PillNote | null | false | undefined)[]} */
  const notes = [
    report.message_waiting && {
      tone: 'warning',
      text: t('page_pill.message_waiting'),
      offer: report.compacting_cause ? outlineOffer(t, report) : undefined,
    },
    failure && {
      tone: 'error',
      text: t('page_pill.failed', { cause: causeOf(t, failure) }),
      offer: outlineOffer(t, report),
    },
    (report.condition === 'paused' || report.fixed_part) && { tone: 'warning', text: pauseOf(t, report) },
    !failure &&
      summary_failure && { tone: 'plain', text: t('page_pill.no_summary', { cause: causeOf(t, summary_failure) }) },
    short_read && {
      tone: 'warning',
      text: t('page_pill.short_read', { model: short_read.model, tokens: shortCount(short_read.tokens) }),
    },
    blockedNote(t, report),
    trigger_if_fitted
      ? { tone: 'plain', text: t('page_pill.unfitted', { trigger: shortCount(trigger_if_fitted) }) }
      : null,
    report.policy_invalid && { tone: 'error', text: t('page_pill.policy_invalid') },
  ]
  return notes.flatMap((note) => note || [])
}

/** A compaction with no cause is one that the bridge only watches, and cannot stop. @param {Translate} t @param {PillReport} report */
export function buttonsOf(t, { state, queued, started, blocked_by, compacting_cause, driven }) {
  const focus = driven ? t('page_pill.focus') : undefined
  if (state === 'compacting' || queued) {
    const enabled = state !== 'compacting' || Boolean(compacting_cause)
    const hint = t(enabled ? 'page_pill.hint.cancel' : 'page_pill.hint.cannot_cancel')
    return { focus, action: 'cancel', enabled, short: t('action.cancel'), label: t('action.cancel'), hint }
  }
  const waits = state === 'running'
  return {
    focus,
    action: 'compact',
    enabled: started && !CANNOT_COMPACT.includes(String(blocked_by)),
    short: t('page_pill.button'),
    label: t(waits ? 'page_pill.button.after_turn' : 'page_pill.button'),
    hint: t(started ? (waits ? 'page_pill.hint.running' : 'page_pill.hint.idle') : 'page_pill.nothing.too_small'),
  }
}

/** The answers to Compact that leave no record. The report tells of all the others. @param {any} outcome @returns {PillNotice | null} */
export function noticeOf(outcome) {
  if (outcome.record || ['done', 'cancelled'].includes(outcome.status)) return null
  if (outcome.status === 'busy') return plainNotice('page_pill.status.busy', 'page_pill.busy')
  if (outcome.status === 'nothing')
    return plainNotice('page_pill.status.nothing', WHY_NOTHING[outcome.reason] ?? WHY_NOTHING.too_small)
  const failure = { kind: 'FAILED', text: outcome.error }
  const words = (/** @type {Translate} */ t) => t('page_pill.failed', { cause: causeOf(t, failure) })
  return { status: 'page_pill.status.failed', words, failed: true }
}

// Words for the compaction under way, the last result, and whatever keeps a session from compacting.
import { ago, clockTime, elapsed, shortCount } from './words.mjs'

const MAX_CAUSE_LENGTH = 300
/** Our words say all that there is to say about these. For any other code, DSH or the provider may know more. */
const OWN_ERRORS = /^(SUMMARY_|CANCELLED|CHANGED|MAX_TOKENS|NOT_SMALLER|TIMEOUT)/
const CANNOT_COMPACT = ['no_engine', 'unsupported']
/** By the record's method. @type {Record<string, string>} */
const RESULTS = { digest: 'page_pill.result.digest', trim: 'page_pill.result.trim' }
/** By the outcome's reason. @type {Record<string, string>} */
const WHY_NOTHING = {
  just_compacted: 'page_pill.nothing.just_compacted',
  not_smaller: 'page_pill.nothing.not_smaller',
  too_small: 'page_pill.nothing.too_small',
  unseen: 'page_pill.nothing.unseen',
}

/** @param {PillReport} report */
const wasCancelled = ({ last }) => last?.error === 'CANCELLED'

/** @param {PillReport} report */
export const hasFailed = (report) => report.last?.ok === false && !wasCancelled(report)

/** @param {PillRecord} record */
export const sizesOf = (record) => ({
  before: shortCount(record.before_tokens),
  after: shortCount(record.after_tokens),
})

/** @param {Translate} t @param {Pick<PillRecord, 'error' | 'error_text'>} failure */
function causeOf(t, { error, error_text }) {
  const ours = t(`error.${error}`)
  const words = ours || t('error.FAILED')
  if (!error_text || (ours && OWN_ERRORS.test(String(error)))) return words
  const text = error_text.length > MAX_CAUSE_LENGTH ? `${error_text.slice(0, MAX_CAUSE_LENGTH)}…` : error_text
  return t('page_pill.cause', { words, text: text.replace(/[.。\s]+$/, '') })
}

/** @param {Reader} reader @param {PillReport} report */
export function resultOf({ t, now }, report) {
  const { last } = report
  if (report.state === 'compacting')
    return t('page_pill.result.running', { time: elapsed(now - (report.compacting_since ?? now)) })
  if (report.queued) return t('page_pill.result.queued')
  if (!last) return t(report.compacted_seq ? 'page_pill.result.earlier' : 'page_pill.result.none')
  const when = ago(t, last.at, now)
  if (!last.ok) return t(wasCancelled(report) ? 'page_pill.result.cancelled' : 'page_pill.result.failed', { when })
  return t(RESULTS[String(last.method)] ?? 'page_pill.result.done', { when, ...sizesOf(last) })
}

/** @param {Reader} reader @param {PillReport} report @returns {PillNote | null} */
function failureNote(reader, report) {
  const { t, now } = reader
  const { last } = report
  const breaker = report.blocked_by ? null : report.breaker
  const failure = hasFailed(report) ? last : breaker?.reason === 'failed' && !wasCancelled(report) && breaker
  const retry =
    breaker &&
    (breaker.retry_at > now
      ? t('page_pill.retry.at', { time: clockTime(breaker.retry_at, reader) })
      : t('page_pill.retry.next_step'))
  if (failure) {
    const text = t('page_pill.failed', { cause: causeOf(t, failure) })
    return { tone: 'error', text, next: retry || t('page_pill.retry.by_hand'), digest: digestOf(t, report) }
  }
  if (!retry) return null
  return wasCancelled(report)
    ? { tone: 'plain', text: t('breaker.cancelled'), next: retry }
    : { tone: 'warning', text: t('page_pill.ineffective'), next: retry }
}

/** Only an engine that the bridge controls can compact without a model. @param {Translate} t @param {PillReport} report */
function digestOf(t, { blocked_by }) {
  if (blocked_by && blocked_by !== 'off') return undefined
  return { label: t('action.digest'), hint: t('page_pill.digest.hint') }
}

/** @param {Translate} t @param {PillReport} report @returns {PillNote | null} */
function blockedNote(t, { blocked_by, model, window_tokens, reserve_tokens }) {
  if (!blocked_by) return null
  const values = { model, window: shortCount(window_tokens), reserve: shortCount(reserve_tokens) }
  const text = t(`blocked.${blocked_by}`, values) || t('blocked.fault')
  return { tone: blocked_by === 'off' ? 'plain' : 'error', text }
}

/** @param {Reader} reader @param {PillReport} report @param {PillNotice | null} notice @returns {PillNote[]} */
export function notesOf(reader, report, notice) {
  const { t } = reader
  const { short_read } = report
  /** @type {(PillNote | null | false | undefined)[]} */
  const notes = [
    report.message_waiting && {
      tone: 'warning',
      text: t('page_pill.message_waiting'),
      digest: report.compacting_cause ? digestOf(t, report) : undefined,
    },
    notice && { tone: notice.failed ? 'error' : 'plain', text: notice.words(t) },
    report.state !== 'compacting' && failureNote(reader, report),
    short_read && {
      tone: 'warning',
      text: t('page_pill.short_read', { model: short_read.model, tokens: shortCount(short_read.tokens) }),
    },
    blockedNote(t, report),
    report.trigger_if_fitted
      ? { tone: 'plain', text: t('page_pill.unfitted', { trigger: shortCount(report.trigger_if_fitted) }) }
      : null,
    report.policy_invalid && { tone: 'error', text: t('page_pill.policy_invalid') },
  ]
  return notes.flatMap((note) => note || [])
}

/** A compaction with no cause is one that the bridge only watches, and cannot stop. @param {Translate} t @param {PillReport} report */
export function buttonsOf(t, { state, queued, started, blocked_by, compacting_cause }) {
  const focus = t('page_pill.focus')
  if (state === 'compacting' || queued) {
    const enabled = state !== 'compacting' || Boolean(compacting_cause)
    const hint = t(enabled ? 'page_pill.hint.cancel' : 'page_pill.hint.cannot_cancel')
    return { focus, action: 'cancel', enabled, short: t('action.cancel'), label: t('action.cancel'), hint }
  }
  const waits = state === 'running'
  return {
    focus,
    action: 'compact',
    enabled: Boolean(started) && !CANNOT_COMPACT.includes(String(blocked_by)),
    short: t('page_pill.button'),
    label: t(waits ? 'page_pill.button.after_turn' : 'page_pill.button'),
    hint: t(started ? (waits ? 'page_pill.hint.running' : 'page_pill.hint.idle') : 'page_pill.nothing.too_small'),
  }
}

/**
 * The answers to Compact that leave no record. The report tells of all the others.
 * @param {any} outcome null if the bridge gave none
 * @returns {PillNotice | null}
 */
export function noticeOf(outcome) {
  /** @type {(status: string, key: string, failed?: boolean) => PillNotice} */
  const plain = (status, key, failed = false) => ({ status, words: (t) => t(key), failed })
  if (!outcome) return plain('page_pill.status.interrupted', 'page_pill.interrupted', true)
  if (outcome.record || ['done', 'cancelled'].includes(outcome.status)) return null
  if (outcome.status === 'busy') return plain('page_pill.status.busy', 'page_pill.busy')
  if (outcome.status === 'nothing')
    return plain('page_pill.status.nothing', WHY_NOTHING[outcome.reason] ?? WHY_NOTHING.too_small)
  const words = (/** @type {Translate} */ t) =>
    t('page_pill.failed', { cause: causeOf(t, { error: null, error_text: outcome.error }) })
  return { status: 'page_pill.status.failed', words, failed: true }
}

// The bridge's report, put into words for the page. Every number is the bridge's own.

/** The share of the trigger from which the tray's icon is amber too. */
const NEAR_SHARE = 0.9
const MAX_CAUSE_LENGTH = 200

/** @typedef {(key: string, values?: Record<string, unknown>) => string} Translate */

/** An unknown key gives "". @param {PillSentences} sentences @param {unknown} language @returns {Translate} */
export function translator(sentences, language) {
  const own = sentences[String(language).toLowerCase().startsWith('zh') ? 'zh' : 'en']
  return (key, values = {}) => (own[key] ?? '').replace(/\{(\w+)\}/g, (_, name) => String(values[name]))
}

/** @param {number} count */
const fullCount = (count) => count.toLocaleString('en-US')

/** Halves go to the even neighbour, as they do in the tray. @param {number} value @param {number} digits */
function rounded(value, digits) {
  const exact = value.toFixed(60)
  const isHalf = /^50*$/.test(exact.slice(exact.indexOf('.') + 1 + digits))
  return isHalf ? (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits : Number(value.toFixed(digits))
}

/** 262,480 is 262K. @param {number | null} [count] */
export function shortCount(count) {
  if (count == null) return '?'
  if (count < 1000) return String(count)
  return count < 999_500 ? `${rounded(count / 1000, count < 9950 ? 1 : 0)}K` : `${rounded(count / 1e6, 2)}M`
}

/** A setting is never rounded: 409,600 is 409.6K, and 409,650 stays as it is. @param {number} count */
function exactCount(count) {
  if (count >= 1e6 && count % 1e4 === 0) return `${count / 1e6}M`
  return count < 1e6 && count % 100 === 0 ? `${count / 1000}K` : fullCount(count)
}

/** @param {Translate} t @param {PillReport['threshold']} threshold */
export function headingOf(t, threshold) {
  if (threshold?.enabled === false) return t('page_pill.heading.off')
  if (threshold?.tokens) return t('page_pill.heading.on', { value: exactCount(threshold.tokens) })
  return threshold?.percent
    ? t('page_pill.heading.on', { value: `${threshold.percent}%` })
    : t('page_pill.heading.bare')
}

/** @param {Translate} t @param {PillReport} report @param {number} fill @returns {[look: string, status: string]} */
function stateOf(t, report, fill) {
  if (report.state === 'compacting') return ['compacting', '']
  if (report.blocked_by === 'off') return ['off', '']
  if (report.blocked_by) return ['trouble', t('page_pill.status.blocked')]
  if (report.breaker) return ['trouble', t('page_pill.status.paused')]
  if (report.ahead === 'preparing') return ['preparing', t('page_pill.status.preparing')]
  if (report.ahead === 'ready') return ['ready', t('page_pill.status.ready')]
  return [fill >= NEAR_SHARE && !report.just_compacted ? 'near' : 'normal', '']
}

/** @param {Translate} t @param {PillReport} report */
function usageOf(t, { used_tokens, estimated, trigger_tokens }) {
  const used = used_tokens == null ? '—' : `${estimated ? '≈' : ''}${fullCount(used_tokens)}`
  return trigger_tokens
    ? t('page_pill.usage', { used, trigger: fullCount(trigger_tokens) })
    : t('page_pill.usage.bare', { used })
}

/** @param {Translate} t @param {PillReport} report */
function buttonOf(t, { state, queued, started }) {
  if (state === 'compacting') return { label: t('page_pill.button.compacting'), hint: '', enabled: false }
  if (queued) return { label: t('page_pill.button.queued'), hint: t('page_pill.hint.queued'), enabled: false }
  if (!started) return { label: t('page_pill.button'), hint: t('page_pill.result.nothing'), enabled: false }
  return {
    label: t('page_pill.button'),
    hint: t(state === 'running' ? 'page_pill.hint.running' : 'page_pill.hint.idle'),
    enabled: true,
  }
}

/**
 * @param {Translate} t
 * @param {PillReport | undefined} report undefined: there is no bridge
 * @param {PillNotice | null} notice
 * @returns {PillView}
 */
export function viewOf(t, report, notice) {
  const shared = {
    heading: headingOf(t, report?.threshold),
    notice: notice && { text: notice.words(t), failed: notice.failed },
  }
  if (!report) {
    const status = t('page_pill.status.disconnected')
    return { ...shared, look: 'off', status, fill: 0, usage: '', hint: t('page_pill.no_bridge'), button: null }
  }
  const limit = report.trigger_tokens ?? report.window_tokens
  const fill = limit ? Math.min((report.used_tokens ?? 0) / limit, 1) : 0
  const [look, status] = stateOf(t, report, fill)
  const usage = usageOf(t, report)
  const hint = [usage, report.ahead && t('page_pill.hint.ahead'), t('page_pill.hint.open')].filter(Boolean).join('\n')
  return { ...shared, look, status, fill, usage, hint, button: buttonOf(t, report) }
}

/** @param {string} key @param {boolean} [failed] @returns {PillNotice} */
const plainNotice = (key, failed = false) => ({ words: (t) => t(key), failed })

/** @param {any} reply the bridge's answer to `show` */
export function showNotice(reply) {
  if (!reply) return plainNotice('page_pill.no_bridge')
  if (reply.shown) return null
  return plainNotice(reply.shown === false ? 'page_pill.no_app' : 'page_pill.use_tray')
}

/** Our own words for our own codes, else the provider's. @param {Translate} t @param {any} outcome */
function causeOf(t, { record, error }) {
  const ours = record?.error !== 'FAILED' && t(`error.${record?.error}`)
  const cause = ours || String(record?.error_text ?? error ?? record?.error ?? t('error.FAILED'))
  return cause.length > MAX_CAUSE_LENGTH ? `${cause.slice(0, MAX_CAUSE_LENGTH)}…` : cause.replace(/[.。\s]+$/, '')
}

/** @param {any} outcome the bridge's answer to `compact` @returns {PillNotice} */
export function compactionNotice(outcome) {
  if (!outcome) return plainNotice('page_pill.result.unknown', true)
  if (outcome.status === 'nothing') return plainNotice('page_pill.result.nothing')
  if (outcome.status === 'busy') return plainNotice('page_pill.result.busy')
  if (outcome.status === 'cancelled') return plainNotice('page_pill.result.cancelled')
  if (outcome.status !== 'done')
    return { words: (t) => t('page_pill.result.failed', { cause: causeOf(t, outcome) }), failed: true }
  const sizes = { before: shortCount(outcome.record?.before_tokens), after: shortCount(outcome.record?.after_tokens) }
  return { words: (t) => t('page_pill.result.done', sizes), failed: false }
}

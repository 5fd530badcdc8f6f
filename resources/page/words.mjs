// Sentences from the locale files, and numbers written as the tray writes them.

const MAX_QUOTE_LENGTH = 300

/** An unknown key gives "". @param {PillSentences} sentences @param {unknown} language @returns {Translate} */
export function translator(sentences, language) {
  const own = sentences[String(language).toLowerCase().startsWith('zh') ? 'zh' : 'en']
  return (key, values = {}) => {
    const sentence = (values.count === 1 && own[`${key}.one`]) || (own[key] ?? '')
    return sentence.replace(/\{(\w+)\}/g, (_, name) => String(values[name]))
  }
}

/** @param {number | null} [count] */
export const fullCount = (count) => (count == null ? '—' : count.toLocaleString('en-US'))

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

/** It is "" for DSH's own threshold. @param {PillThreshold} [threshold] */
export function settingOf(threshold) {
  if (threshold?.tokens) return exactCount(threshold.tokens)
  return threshold?.percent ? `${threshold.percent}%` : ''
}

/** @param {Translate} t @param {string} then an ISO time @param {number} now */
export function ago(t, then, now) {
  const minutes = Math.floor((now - Date.parse(then)) / 60_000)
  if (minutes < 1) return t('time.now')
  if (minutes < 60) return t('time.minutes_ago', { count: minutes })
  const hours = Math.floor(minutes / 60)
  return hours < 24 ? t('time.hours_ago', { count: hours }) : t('time.days_ago', { count: Math.floor(hours / 24) })
}

/** As on a stopwatch: 75,000 is 1:15. @param {number} milliseconds */
export function elapsed(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000))
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`
}

/** Our words for a failure, followed by DSH's own where the bridge has passed them on. @param {Translate} t @param {PillFailure} failure */
export function causeOf(t, { kind, text }) {
  const words = t(`error.${kind}`) || t('error.FAILED')
  if (!text) return words
  const quoted = text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text
  return t('page_pill.cause', { words, text: quoted.replace(/[.。\s]+$/, '') })
}

// What DSH's and the providers' errors mean. Many adapters give no status or code, only words.

const TRANSIENT = ['SERVER', 'TIMEOUT', 'TRANSPORT', 'EMPTY_RESPONSE', 'STREAM_CLOSED', 'MALFORMED_RESPONSE']
const SAYS_TOO_LARGE = /\b(payload|request|entity|body|prompt|input)\b.{0,12} too (large|long|big)/i
const NAMES_A_LIMIT = [
  /too many (input )?tokens/i,
  /exceed.{0,40}\b(context|token limit|number of tokens)|length limit exceeded|range of input length/i,
  /(输入|上下文|请求).{0,8}(过长|超长|过大)|超[出过].{0,12}(长度|上下文)/,
]
/** Other limits are exceeded in the same words as a window. */
const BILLING = /quota|credit|balance|billing|usage limit|daily|monthly|per (day|month)|额度|配额|余额/i
const OTHER_LIMIT = /deadline|time-?out|output token limit|请求(量|数|频率)/i
/** A busy server also says that a request took too long, so its words count only if they name what was too large. */
const NAMES_THE_INPUT = /token|context|prompt|input|payload|entity|body|输入|上下文/i
/** The engine reports these failures in words alone. */
const WORDED = Object.entries({
  NOT_SMALLER: /not smaller/,
  CHANGED: /changed|rewritten|no longer/,
  CANCELLED: /abort|cancel/i,
})

/**
 * @typedef {'too_large' | 'rate_limit' | 'transient' | 'cut_off' | 'for_dsh' | 'refused' | 'final'} Kind
 *   `for_dsh`: DSH can mend the cause, and then asks again. `refused`: the provider rejected the request for a cause
 *   that its words do not tell
 */

/**
 * @param {any} error an Error, or the `failure` that DSH logs
 * @returns {{kind: Kind, code: string, status: number | null, retryAfterMs: number}}
 */
export function classify(error) {
  const failure = error?.failure ?? (error instanceof Error ? {} : (error ?? {}))
  const code = /^[A-Z_\d]{1,40}$/.test(error?.code ?? '') ? error.code : 'FAILED'
  // pi-ai puts the status at the start of its message.
  const status = failure.status ?? (Number(failure.message?.match(/^([45]\d\d)\b/)?.[1]) || null)
  const words = String(failure.message)
  const isServers = status === 408 || status >= 500
  const mayBeSize = !(isServers || code === 'RATE_LIMIT') || NAMES_THE_INPUT.test(words)
  /** @type {[Kind, boolean][]} */
  const kinds = [
    ['for_dsh', code === 'IMAGE_OFFLOAD_REQUIRED'],
    ['cut_off', code === 'MAX_TOKENS'],
    ['too_large', code === 'CONTEXT_WINDOW_EXCEEDED' || status === 413],
    // A rate limit often speaks of too many tokens, but only a request that is "too large" can never pass it.
    ['too_large', mayBeSize && SAYS_TOO_LARGE.test(words)],
    ['rate_limit', code === 'RATE_LIMIT'],
    ['final', code.endsWith('QUOTA') || (!isServers && !TRANSIENT.includes(code) && BILLING.test(words))],
    ['too_large', mayBeSize && NAMES_A_LIMIT.some((form) => form.test(words)) && !OTHER_LIMIT.test(words)],
    // DSH goes by the body's type, which some gateways give as `invalid_request_error` for their own faults.
    ['transient', TRANSIENT.includes(code) || isServers],
    ['refused', /^(INVALID_REQUEST|PI_AI_ERROR|HTTP_4\d\d)$/.test(code)],
  ]
  const kind = kinds.find(([, applies]) => applies)?.[0] ?? 'final'
  return { kind, code, status, retryAfterMs: failure.providerRetryAfterMs ?? 0 }
}

/** @param {string} text the error that a compaction ended with, as DSH logged it */
export const codeOfWords = (text) => WORDED.find(([, words]) => words.test(text))?.[0] ?? 'FAILED'

/** DSH refuses to compact between turns while the agent has work. @param {any} error */
export const isBusy = (error) => error?.code === 'busy'

/** @param {any} error */
export const isCancelled = (error) => error?.code === 'cancelled'

// What a failed request says for certain. Providers word their errors in too many ways to be read, so this goes by
// the status and by DSH's code.

const OVERFLOW = 'CONTEXT_WINDOW_EXCEEDED'
/** The statuses that stand for DSH's codes, where an adapter gives none. */
const STATUS_OF_CODE = /** @type {Record<string, number>} */ ({ AUTH: 401, RATE_LIMIT: 429 })
/** A rate limit passes with time, unless it says that this one request can never pass it. */
const SAYS_TOO_LARGE = /too (large|big)|(prompt|input) (is )?too long|context (window|length)|过[大长]/i
/** DSH logs how a compaction ended in words alone. These are its own words, and never a provider's. */
const ENDINGS = Object.entries({
  NOT_SMALLER: /^summary is not smaller/,
  CHANGED: /^compaction: /,
  CANCELLED:
    /^(\[object Object\]$|cancelled$|DSH stopped|This operation was aborted|DeepSeek Messages request aborted|pi-ai request aborted by caller)/,
})

/** @typedef {{code: string, status: number | null, message: string, retryAfterMs: number}} Failure */

/** @param {any} error an Error, or the `failure` that DSH logs @returns {Failure} */
export function failureOf(error) {
  const failure = error?.failure ?? (error instanceof Error ? {} : (error ?? {}))
  return {
    code: /^[A-Z_\d]{1,40}$/.test(error?.code ?? '') ? error.code : 'FAILED',
    // pi-ai puts the status at the start of its message.
    status: failure.status ?? (Number(failure.message?.match(/^([45]\d\d)\b/)?.[1]) || null),
    message: String(error?.message),
    retryAfterMs: failure.providerRetryAfterMs ?? 0,
  }
}

/** @param {Failure} failure */
const statusOf = ({ code, status }) => status ?? STATUS_OF_CODE[code]

/** Two failures of one kind are taken to have one cause, whatever their words. @param {Failure} failure */
export const kindOf = ({ code, status }) => `${code} ${status}`

/** @param {Failure} failure */
export const isRateLimit = (failure) => statusOf(failure) === 429

/** Whether DSH takes it for a full context, on which stock DSH compacts. @param {Failure} failure */
export const isOverflow = ({ code }) => code === OVERFLOW

/** pi-ai gives the overflow code by a message's words, so also to a throttle. The status has to agree. @param {Failure} failure */
const isSureOverflow = (failure) => isOverflow(failure) && (failure.status === 400 || failure.status === 422)

/** pi-ai gives the overflow code to limits on images and bytes too. @param {Failure} failure */
export const isAboutTokens = (failure) => isSureOverflow(failure) && /token|context/i.test(failure.message)

/** @param {Failure} failure @returns {'yes' | 'no' | 'maybe'} whether the request was refused for its size */
export function isForSize(failure) {
  const status = statusOf(failure)
  if (status === 413 || isSureOverflow(failure)) return 'yes'
  if (status === 429) return SAYS_TOO_LARGE.test(failure.message) ? 'maybe' : 'no'
  return status === 401 || status === 403 || failure.code === 'ABORTED' ? 'no' : 'maybe'
}

/** The provider has turned down what the request holds, as a content filter does. @param {Failure} failure */
export function isRejection(failure) {
  const isClientError = failure.status
    ? failure.status < 500
    : ['INVALID_REQUEST', 'PI_AI_ERROR'].includes(failure.code)
  return isClientError && isForSize(failure) === 'maybe' && !failure.code.endsWith('QUOTA') && !isOverflow(failure)
}

/**
 * How long DSH would wait before it sends a failed request again.
 * @param {any} policy the provider's, from DSH
 * @param {Failure} failure
 * @param {number} retries how often the request has been sent again so far
 * @returns {number | null} null if DSH would give up
 */
export function retryDelayOf(policy, { code, retryAfterMs }, retries) {
  const mayRetry = policy.mode === 'always' || (policy.retryableCodes.includes(code) && retries < policy.maxRetries)
  return mayRetry ? Math.max(retryAfterMs, Math.min(policy.initialDelayMs * 2 ** retries, policy.maxDelayMs)) : null
}

/** @param {string} text the error that a compaction ended with, as DSH logged it */
export const codeOfWords = (text) => ENDINGS.find(([, words]) => words.test(text))?.[0] ?? 'FAILED'

/** DSH refuses to compact between turns while the agent has work. @param {any} error */
export const isBusy = (error) => error?.code === 'busy'

/** @param {any} error */
export const isCancelled = (error) => error?.code === 'cancelled'

// Ending work that takes too long, or is no longer wanted.

/** @param {string} code @param {string} message */
export const codedError = (code, message) => Object.assign(new Error(message), { code })

/** An adapter may ignore its signal. @template T @param {Promise<T>} work @param {AbortSignal} signal @returns {Promise<T>} */
export function untilAborted(work, signal) {
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason)
    signal.addEventListener('abort', stop, { once: true })
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop))
    if (signal.aborted) stop()
  })
}

/**
 * @template T
 * @param {AbortSignal} signal
 * @param {number} ms may be Infinity
 * @param {(signal: AbortSignal) => Promise<T>} work
 */
export async function withDeadline(signal, ms, work) {
  const deadline = new AbortController()
  const expire = () => deadline.abort(codedError('TIMEOUT', 'the summariser did not answer in time'))
  const timer = ms < Infinity ? setTimeout(expire, ms).unref() : undefined
  try {
    return await work(AbortSignal.any([signal, deadline.signal]))
  } finally {
    clearTimeout(timer)
  }
}

/** @param {AbortController} abort */
export const cancel = (abort) => abort.abort(codedError('CANCELLED', 'cancelled'))

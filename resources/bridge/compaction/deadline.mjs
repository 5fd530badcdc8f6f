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

/** @param {AbortController} abort @param {number} ms @returns {() => void} lifts the deadline */
export function setDeadline(abort, ms) {
  const timer = setTimeout(() => abort.abort(codedError('TIMEOUT', 'the summariser did not answer in time')), ms)
  timer.unref()
  return () => clearTimeout(timer)
}

/** @param {AbortController} abort */
export const cancel = (abort) => abort.abort(codedError('CANCELLED', 'cancelled'))

// Whether the process that left a file behind still runs.

/** @param {number} pid */
export function isRunning(pid) {
  try {
    process.kill(pid, 0)
    return true
  } catch (/** @type {any} */ error) {
    return error.code !== 'ESRCH'
  }
}

// Runs long work a little at a time, since every session shares DSH's one thread.
import { setImmediate } from 'node:timers/promises'

/** Another session's step takes dozens of turns of the event loop, and waits for one slice in each. */
const SLICE_MS = 0.25

/** Work that yields wherever it can be paused or dropped. @template T @typedef {Generator<void, T, void>} Work */

/** @template T @param {Work<T>} work @param {AbortSignal} [signal] @returns {Promise<T>} */
export async function runInSlices(work, signal, sliceMs = SLICE_MS) {
  for (;;) {
    signal?.throwIfAborted()
    const end = performance.now() + sliceMs
    do {
      const { done, value } = work.next()
      if (done) return value
    } while (performance.now() < end)
    await setImmediate()
  }
}

// Changes policy.json by the same steps as tray/settings/document.py, so that neither loses the other's write.
import { setTimeout as sleep } from 'node:timers/promises'
import { sizeOf } from '../storage/files.mjs'
import { whileLocked } from '../storage/lock.mjs'
import { bytesOf, isReadOnly, replaceIfUnchanged, stillHolds } from '../storage/replace.mjs'
import { parsePolicy } from './parse.mjs'

export const MAX_BYTES = 1024 * 1024
/** Shorter than the time for which the app waits for an answer. */
const WAIT_MS = 3000
/** While an editor saves, the file can be missing or cut short for a moment. */
const SAVE_MS = 50

/** @typedef {'applied' | 'broken' | 'read_only' | 'locked' | 'full' | 'unwritable'} EditStatus */
/** @typedef {{status: EditStatus, error: string | null}} EditResult */
/** @typedef {(stored: any) => void} Edit changes `stored`, which is the file's JSON */

/** @param {Buffer} bytes */
export const textOf = (bytes) => new TextDecoder('utf-8', { fatal: true }).decode(bytes)

/**
 * The file's JSON, ready to be changed and written again. Its objects have no prototype, so any name can be a key,
 * and a number that JavaScript would round keeps its digits.
 * @param {string} text
 */
export function storedOf(text) {
  const { rawJSON } = /** @type {any} */ (JSON)
  /** @param {string} _ @param {any} value @param {{source: string}} [context] */
  const revive = (_, value, context) => {
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && rawJSON)
      return rawJSON(context?.source)
    return value && typeof value === 'object' && !Array.isArray(value) ? Object.setPrototypeOf(value, null) : value
  }
  return Object.assign(Object.create(null), { version: 1 }, JSON.parse(text, revive))
}

/** Indented where there is room for that. @param {unknown} stored */
const encode = (stored) =>
  [2, 0]
    .map((indent) => `${JSON.stringify(stored, null, indent)}\n`)
    .find((text) => Buffer.byteLength(text) <= MAX_BYTES)

/** @param {string} file @param {Edit} edit @param {AbortSignal} signal @returns {Promise<EditResult | null>} null: an editor saved meanwhile */
async function tryEdit(file, edit, signal) {
  if (isReadOnly(file)) return { status: 'read_only', error: `${file} is read-only` }
  /** @type {EditResult} */
  const full = { status: 'full', error: `${file} may have at most ${MAX_BYTES / 1024} KB` }
  if (sizeOf(file) > MAX_BYTES) return full
  const bytes = bytesOf(file)
  let text
  try {
    text = bytes ? textOf(bytes) : '{}'
    parsePolicy(text)
  } catch (/** @type {any} */ error) {
    await sleep(SAVE_MS)
    // The parser's own message quotes the file, which holds the user's notes.
    const cause = error instanceof SyntaxError ? 'it is not JSON' : error.message
    return stillHolds(file, bytes) ? { status: 'broken', error: `${file} was left as it is: ${cause}` } : null
  }
  if (!bytes) await sleep(SAVE_MS)
  const stored = storedOf(text)
  edit(stored)
  const changed = encode(stored)
  if (!changed) return full
  return (await replaceIfUnchanged(file, bytes, changed, signal)) ? { status: 'applied', error: null } : null
}

/**
 * Unless the status is `applied`, the file is as it was.
 * @param {string} file
 * @param {Edit} edit may be called again, if an editor saves the file meanwhile
 * @param {AbortSignal} abandoned
 * @returns {Promise<EditResult>}
 */
export async function editPolicy(file, edit, abandoned) {
  const waiting = new AbortController()
  const timer = setTimeout(() => waiting.abort(), WAIT_MS)
  const signal = AbortSignal.any([abandoned, waiting.signal])
  try {
    return await whileLocked(file.replace(/json$/, 'lock'), signal, async () => {
      for (;;) {
        signal.throwIfAborted()
        const result = await tryEdit(file, edit, signal)
        if (result) return result
      }
    })
  } catch (/** @type {any} */ error) {
    if (signal.aborted) return { status: 'locked', error: `another program is writing ${file}` }
    return { status: 'unwritable', error: `${file} cannot be written: ${error.message}` }
  } finally {
    clearTimeout(timer)
  }
}

// Takes the operating system's lock on a file. It is the lock that the app takes with Python's `filelock`, in every
// release, and the system frees it when its holder dies. Node has no call for it, so each system needs its own way.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { copyOwner } from './files.mjs'

const RETRY_MS = 10
const { O_CREAT, O_NONBLOCK, O_RDWR } = fs.constants

/**
 * The flags with which `open` itself takes the lock, and its error while someone else holds it. Node passes these
 * flags on, but has no names for them. On macOS O_EXLOCK is `flock`. On Windows UV_FS_O_EXLOCK opens a file only
 * while nobody else has it open, and keeps everybody else from opening it.
 * @type {Partial<Record<NodeJS.Platform, {flags: number, busy: string[]}>>}
 */
const LOCKING_OPEN = {
  darwin: { flags: 0x20 | O_NONBLOCK, busy: ['EAGAIN'] },
  // EPERM: the last holder has deleted the file, and Windows has not yet removed it.
  win32: { flags: 0x10000000, busy: ['EBUSY', 'EPERM'] },
}

/**
 * Linux has no such flag, so the `flock` program locks our own descriptor. That lock outlasts the program.
 * @param {number} descriptor
 * @param {AbortSignal} signal
 */
async function flock(descriptor, signal) {
  const child = spawn('flock', ['-x', '3'], { stdio: ['ignore', 'ignore', 'ignore', descriptor], signal })
  const [status] = await once(child, 'exit')
  if (status !== 0) throw new Error(`flock ended with status ${status}`)
}

/** @param {string} file @param {AbortSignal} signal @returns {Promise<number | null>} null: try again */
async function tryLock(file, signal) {
  const opening = LOCKING_OPEN[process.platform]
  let descriptor = null
  try {
    descriptor = fs.openSync(file, O_RDWR | O_CREAT | (opening?.flags ?? 0), 0o644)
    if (!opening) await flock(descriptor, signal)
    // Some versions of `filelock` delete the file as they let go, and a lock on a deleted file keeps nobody out.
    if (fs.fstatSync(descriptor).nlink > 0) return descriptor
  } catch (/** @type {any} */ error) {
    if (descriptor !== null) fs.closeSync(descriptor)
    if (opening?.busy.includes(error.code)) return null
    throw error
  }
  fs.closeSync(descriptor)
  return null
}

/**
 * @template T
 * @param {string} file
 * @param {AbortSignal} signal ends the wait for the lock
 * @param {() => Promise<T>} work
 */
export async function whileLocked(file, signal, work) {
  for (;;) {
    const descriptor = await tryLock(file, signal)
    if (descriptor === null) {
      await sleep(RETRY_MS, null, { signal })
      continue
    }
    try {
      copyOwner(descriptor, path.dirname(file))
      return await work()
    } finally {
      fs.closeSync(descriptor)
    }
  }
}

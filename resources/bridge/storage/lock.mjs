// The lock that a writer of a shared file takes. The app takes the same one, in tray/lock.py, which explains it.
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isRunning } from './processes.mjs'

/** No write takes this long, so an older claim was left by a crash, and its pid now belongs to another process. */
const STALE_MS = 30_000

/** @param {string} claim */
function remove(claim) {
  try {
    fs.rmSync(claim, { force: true })
  } catch {
    // A claim that stays goes stale.
  }
}

/** Removes a claim that is not live. @param {string} claim @param {number} pid */
function isLive(claim, pid) {
  try {
    if (isRunning(pid) && Math.abs(Date.now() - fs.statSync(claim).mtimeMs) < STALE_MS) return true
  } catch {
    // The claim has just been removed.
  }
  remove(claim)
  return false
}

/** @param {string} own @param {string} lock */
function hasRival(own, lock) {
  const folder = path.dirname(lock)
  return fs.readdirSync(folder).some((name) => {
    const [, lockName, pid] = name.match(/^(.+)\.(\d{1,9})-[0-9a-f]+$/) ?? []
    return (
      lockName === path.basename(lock) && name !== path.basename(own) && isLive(path.join(folder, name), Number(pid))
    )
  })
}

/**
 * @template T
 * @param {string} lock the name of each claim starts with this path
 * @param {AbortSignal} signal ends the wait for the lock
 * @param {() => Promise<T>} work
 */
export async function whileLocked(lock, signal, work) {
  for (;;) {
    const own = `${lock}.${process.pid}-${randomBytes(6).toString('hex')}`
    fs.writeFileSync(own, '')
    try {
      if (!hasRival(own, lock)) return await work()
    } finally {
      remove(own)
    }
    // Two writers must not keep trying at the same moment.
    await sleep(2 + Math.random() * 18, null, { signal })
  }
}

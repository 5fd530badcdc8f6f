// Replaces a file that belongs to the user, as tray/storage.py does.
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { copyOwner, linkChainOf } from './files.mjs'

const RENAME_TRIES = 40

/** @param {string} file @returns {Buffer | null} null for a file that is not there */
export function bytesOf(file) {
  try {
    return fs.readFileSync(file)
  } catch (/** @type {any} */ error) {
    if (error.code === 'ENOENT') return null
    throw error
  }
}

/** @param {string} file @param {Buffer | null} bytes */
export function stillHolds(file, bytes) {
  const present = bytesOf(file)
  return present && bytes ? present.equals(bytes) : present === bytes
}

/** A rename would replace a read-only file, but its owner meant it to stay. @param {string} file */
export function isReadOnly(file) {
  const stat = fs.statSync(file, { throwIfNoEntry: false })
  return stat !== undefined && !(stat.mode & fs.constants.S_IWUSR)
}

/** @param {string} scratch @param {string} target @param {string} text */
async function writeLike(scratch, target, text) {
  const old = fs.statSync(target, { throwIfNoEntry: false })
  const handle = await fs.promises.open(scratch, 'w')
  try {
    if (old) await handle.chmod(old.mode)
    copyOwner(handle.fd, old ? target : path.dirname(target))
    if (old && (await handle.stat()).uid !== old.uid) throw new Error(`${target} belongs to another user`)
    await handle.writeFile(text)
    await handle.sync()
  } finally {
    await handle.close()
  }
}

/**
 * The file keeps its mode and its owner, and a link stays a link. A text editor takes no lock, so the content is
 * compared at the last moment.
 * @param {string} file
 * @param {Buffer | null} expected
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>} false if the file no longer holds `expected`; it is then left alone
 */
export async function replaceIfUnchanged(file, expected, text, signal) {
  const [target] = linkChainOf(file).slice(-1)
  const scratch = path.join(path.dirname(target), `.${path.basename(target)}.${process.pid}.tmp`)
  try {
    await writeLike(scratch, target, text)
    for (let tries = 1; stillHolds(file, expected); tries++) {
      signal.throwIfAborted()
      try {
        fs.renameSync(scratch, target)
        return true
      } catch (/** @type {any} */ error) {
        // Windows refuses for as long as a reader, such as a virus scanner, has the target open.
        if (tries === RENAME_TRIES || !['EPERM', 'EBUSY'].includes(error.code)) throw error
      }
      await sleep(25)
    }
    return false
  } finally {
    fs.rmSync(scratch, { force: true })
  }
}

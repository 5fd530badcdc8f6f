import fs from 'node:fs'
import path from 'node:path'

/** Readers see the old content or the new, never a part. @param {string} file @param {string} text */
export function writeAtomically(file, text) {
  const scratch = `${file}.${process.pid}.tmp`
  try {
    fs.writeFileSync(scratch, text, { mode: 0o600 })
    fs.renameSync(scratch, file)
  } finally {
    fs.rmSync(scratch, { force: true })
  }
}

/** @param {string} file @returns {number} 0 for a file that is not there */
export const sizeOf = (file) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0

/** @param {string} file @returns {string[]} the file, then each that it links to. The last may be missing, as during a save */
export function linkChainOf(file, earlier = /** @type {string[]} */ ([])) {
  // Node aborts on Windows when it watches a folder by its short (8.3) name.
  const folder = fs.realpathSync.native(path.dirname(file))
  const own = path.join(folder, path.basename(file))
  if (earlier.includes(own)) return earlier
  const chain = [...earlier, own]
  if (!fs.lstatSync(own, { throwIfNoEntry: false })?.isSymbolicLink()) return chain
  const target = path.resolve(folder, fs.readlinkSync(own))
  return fs.existsSync(path.dirname(target)) ? linkChainOf(target, chain) : chain
}

/** What root writes in a user's home must stay that user's. @param {number} descriptor @param {string} like */
export function copyOwner(descriptor, like) {
  if (process.geteuid?.() !== 0) return
  const { uid, gid } = fs.statSync(like)
  fs.fchownSync(descriptor, uid, gid)
}

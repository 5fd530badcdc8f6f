// history.jsonl: a line for each compaction, whether or not the app is open.
import fs from 'node:fs'
import path from 'node:path'
import { sizeOf } from './files.mjs'

const ROTATE_AT_BYTES = 512 * 1024
const STALE_LOCK_MS = 10_000

/** Several DSH processes append here. Were two to rotate at once, the second would replace the older lines. @param {string} file */
function rotate(file) {
  const lock = `${file}.rotating`
  const held = fs.statSync(lock, { throwIfNoEntry: false })
  if (held && Math.abs(Date.now() - held.mtimeMs) > STALE_LOCK_MS) fs.rmdirSync(lock)
  fs.mkdirSync(lock)
  try {
    if (sizeOf(file) >= ROTATE_AT_BYTES) fs.renameSync(file, path.join(path.dirname(file), 'history.old.jsonl'))
  } finally {
    fs.rmdirSync(lock)
  }
}

/** @param {string} folder @param {LiveRecord} record */
export function appendHistory(folder, { error_text: _, ...record }) {
  const file = path.join(folder, 'history.jsonl')
  const handle = fs.openSync(file, 'a+', 0o600)
  try {
    // A crash may have left half a line, which must not swallow this one.
    const { size } = fs.fstatSync(handle)
    const lastByte = Buffer.from('\n')
    if (size > 0) fs.readSync(handle, lastByte, 0, 1, size - 1)
    fs.writeSync(handle, `${lastByte.toString() === '\n' ? '' : '\n'}${JSON.stringify(record)}\n`)
  } finally {
    fs.closeSync(handle)
  }
  if (sizeOf(file) >= ROTATE_AT_BYTES) rotate(file)
}

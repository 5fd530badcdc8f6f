// history.jsonl has a line for each compaction, and unused.jsonl one for each summary that was never used.
import fs from 'node:fs'
import path from 'node:path'
import { sizeOf } from './files.mjs'

const ROTATE_AT_BYTES = 512 * 1024
const STALE_LOCK_MS = 10_000

/** @param {string} file */
const olderOf = (file) => file.replace(/\.jsonl$/, '.old.jsonl')

/** Several DSH processes append here. Were two to rotate at once, the second would replace the older lines. @param {string} file */
function rotate(file) {
  if (sizeOf(file) < ROTATE_AT_BYTES) return
  const lock = `${file}.rotating`
  const held = fs.statSync(lock, { throwIfNoEntry: false })
  if (held && Math.abs(Date.now() - held.mtimeMs) <= STALE_LOCK_MS) return
  if (held) fs.rmdirSync(lock)
  fs.mkdirSync(lock)
  try {
    if (sizeOf(file) >= ROTATE_AT_BYTES) fs.renameSync(file, olderOf(file))
  } finally {
    fs.rmdirSync(lock)
  }
}

/** @param {string} file @param {object} entry */
function appendLine(file, entry) {
  const handle = fs.openSync(file, 'a+', 0o600)
  try {
    // A crash may have left half a line, which must not swallow this one.
    const { size } = fs.fstatSync(handle)
    const lastByte = Buffer.from('\n')
    if (size > 0) fs.readSync(handle, lastByte, 0, 1, size - 1)
    fs.appendFileSync(handle, `${lastByte.toString() === '\n' ? '' : '\n'}${JSON.stringify(entry)}\n`)
  } finally {
    fs.closeSync(handle)
  }
}

export class History {
  /** @param {string} folder @param {import('../faults.mjs').Faults} faults */
  constructor(folder, faults) {
    this.file = path.join(folder, 'history.jsonl')
    this.unusedFile = path.join(folder, 'unused.jsonl')
    this.faults = faults
  }

  /** @param {LiveRecord} record */
  add({ error_text: _, ...record }) {
    this.append(this.file, record)
  }

  /** @param {{session_id: string, summariser: string | null, attempts: number, usage: TokenUsage | null}} summary */
  addUnused(summary) {
    this.append(this.unusedFile, { version: 1, at: new Date().toISOString(), ...summary })
  }

  /** @param {string} file @param {object} entry */
  append(file, entry) {
    this.faults.retry('files', () => appendLine(file, entry), file)
    this.faults.attempt('files', () => rotate(file))
  }

  /** @param {string} sessionId @returns {number} the highest `end_seq` on record for this session, or -1 */
  lastRecordedSeq(sessionId) {
    const text = [olderOf(this.file), this.file].map((file) => (sizeOf(file) ? fs.readFileSync(file, 'utf8') : ''))
    const lines = text.join('\n').split('\n')
    const own = lines.filter((line) => line.includes(JSON.stringify(sessionId)))
    return Math.max(-1, ...own.map((line) => Number(line.match(/"end_seq": ?(\d+)\D/)?.[1] ?? -1)))
  }
}

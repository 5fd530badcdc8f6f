// A summary that the user has edited is their own work, so it is stored until it is used or discarded.
import fs from 'node:fs'
import path from 'node:path'
import { writeAtomically } from './files.mjs'

/** @typedef {{up_to: number, focus: string, summary: Summary}} StoredDraft */

export class StoredDrafts {
  /** @param {string} folder `<DSH home>/compact-tray` @param {import('../faults.mjs').Faults} faults */
  constructor(folder, faults) {
    this.folder = path.join(folder, 'drafts')
    this.faults = faults
  }

  /** @param {string} sessionId */
  fileOf(sessionId) {
    return path.join(this.folder, `${encodeURIComponent(sessionId)}.json`)
  }

  /** @param {string} sessionId @returns {StoredDraft | null} @throws if the file is damaged, which then stays */
  read(sessionId) {
    const file = this.fileOf(sessionId)
    if (!fs.existsSync(file)) return null
    const stored = JSON.parse(fs.readFileSync(file, 'utf8'))
    if (stored.version !== 1 || typeof stored.summary.text !== 'string') throw new TypeError('not a stored draft')
    return stored
  }

  /** @param {string} sessionId @param {StoredDraft} draft */
  write(sessionId, draft) {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    writeAtomically(this.fileOf(sessionId), JSON.stringify({ version: 1, ...draft }))
  }

  /** @param {string} sessionId */
  remove(sessionId) {
    this.faults.attempt('drafts', () => fs.rmSync(this.fileOf(sessionId), { force: true }), sessionId)
  }
}

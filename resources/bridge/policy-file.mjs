// Keeps the last good policy in force, whatever happens to policy.json.
import fs from 'node:fs'
import path from 'node:path'
import { sizeOf, writeAtomically } from './files.mjs'
import { parsePolicy } from './policy.mjs'

const MAX_BYTES = 1024 * 1024

/** @param {string} file */
function readText(file) {
  if (sizeOf(file) > MAX_BYTES) throw new Error('the file is too large')
  return new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(file))
}

export class PolicyFile {
  /** @param {string} folder @param {import('./faults.mjs').Faults} faults @param {() => void} onChange */
  constructor(folder, faults, onChange) {
    this.folder = folder
    this.file = path.join(folder, 'policy.json')
    this.lastGoodFile = path.join(folder, 'policy.last-good.json')
    this.faults = faults
    this.onChange = onChange
    this.stamp = ''
    this.text = '{}'
    try {
      const lastGood = readText(this.lastGoodFile)
      this.policy = parsePolicy(lastGood)
      this.text = lastGood
    } catch {
      this.policy = parsePolicy(this.text)
    }
  }

  /** One `stat` a call, so that a step never runs on a stale policy even where watching fails. */
  current() {
    const stat = fs.statSync(this.file, { bigint: true, throwIfNoEntry: false })
    const stamp = `${stat?.ino} ${stat?.mtimeNs} ${stat?.size}`
    if (stamp !== this.stamp && this.reload()) this.stamp = stamp
    return this.policy
  }

  /** @returns {boolean} whether the file was good */
  reload() {
    let text
    let policy
    try {
      text = fs.existsSync(this.file) ? readText(this.file) : '{}'
      policy = parsePolicy(text)
    } catch {
      return false // the app reads the same file, and names the cause
    }
    if (text === this.text) return true
    this.text = text
    this.policy = policy
    this.faults.attempt('files', () => writeAtomically(this.lastGoodFile, text))
    this.onChange()
    return true
  }

  /** @returns {() => void} stops watching */
  watch() {
    // The delay lets an editor finish a save that begins by moving the old file away.
    const settle = setTimeout(() => this.faults.attempt('policy', () => this.current()), 30).unref()
    // Node aborts on Windows when it watches a folder by its short (8.3) name.
    const watcher = fs.watch(fs.realpathSync.native(this.folder), { persistent: false }, (_, name) => {
      if (name === 'policy.json') settle.refresh()
    })
    watcher.on('error', () => watcher.close())
    return () => {
      clearTimeout(settle)
      watcher.close()
    }
  }
}

// Keeps the last good policy in force, whatever happens to policy.json.
import fs from 'node:fs'
import path from 'node:path'
import { linkChainOf, sizeOf, writeAtomically } from '../storage/files.mjs'
import { MAX_BYTES, textOf } from './edit.mjs'
import { parsePolicy } from './parse.mjs'

const DEFAULTS = { text: '{}', policy: parsePolicy('{}') }

/**
 * @param {string} file
 * @returns {typeof DEFAULTS | null} null for bad content. The app reads the same file, and names the cause
 * @throws when the file cannot be read
 */
function load(file) {
  if (sizeOf(file) > MAX_BYTES) return null
  const bytes = fs.readFileSync(file)
  try {
    const text = textOf(bytes)
    return { text, policy: parsePolicy(text) }
  } catch {
    return null
  }
}

export class PolicyFile {
  /** @param {string} folder @param {import('../faults.mjs').Faults} faults @param {() => void} onChange */
  constructor(folder, faults, onChange) {
    this.file = path.join(folder, 'policy.json')
    this.lastGoodFile = path.join(folder, 'policy.last-good.json')
    this.faults = faults
    this.onChange = onChange
    this.stamp = ''
    this.lastGood = (sizeOf(this.lastGoodFile) && faults.attempt('policy', () => load(this.lastGoodFile))) || DEFAULTS
    this.inForce = this.lastGood
    /** The file has bad content, so the last good policy is in force. */
    this.isInvalid = false
    /** @type {fs.FSWatcher[]} */
    this.watchers = []
    /** Set while watching. @type {NodeJS.Timeout | undefined} */
    this.settle = undefined
  }

  /** One `stat` a call, so that a step never runs on a stale policy even where watching fails. */
  current() {
    const stat = fs.statSync(this.file, { bigint: true, throwIfNoEntry: false })
    const stamp = `${stat?.ino} ${stat?.mtimeNs} ${stat?.size}`
    if (stamp !== this.stamp && this.reload()) {
      this.stamp = stamp
      if (this.settle) this.watch() // the file may have become a link, or its folder may be new
    }
    return this.inForce.policy
  }

  /** @returns {boolean} whether the file could be read */
  reload() {
    // No file means the defaults, but must not replace the last good one: an editor may be about to put a typo there.
    const exists = fs.existsSync(this.file)
    const loaded = exists ? this.faults.attempt('policy', () => load(this.file)) : DEFAULTS
    if (exists && loaded && loaded.text !== this.lastGood.text) {
      this.lastGood = loaded
      this.faults.retry('files', () => writeAtomically(this.lastGoodFile, this.lastGood.text), this.lastGoodFile)
    }
    const next = loaded ?? this.lastGood
    if (next.text !== this.inForce.text || this.isInvalid !== (loaded === null)) {
      this.isInvalid = loaded === null
      if (next.text !== this.inForce.text) this.inForce = next
      this.onChange()
    }
    return loaded !== undefined
  }

  /** Watches the file's own folder and, where it is a link, its target's. */
  watch() {
    // The delay lets an editor finish a save that begins by moving the old file away.
    this.settle ??= setTimeout(() => this.faults.attempt('policy', () => this.current()), 30).unref()
    for (const watcher of this.watchers.splice(0)) watcher.close()
    this.faults.attempt('watch', () => {
      for (const file of linkChainOf(this.file)) this.watchers.push(this.watcherOf(file))
    })
  }

  /** @param {string} file */
  watcherOf(file) {
    const watcher = fs.watch(path.dirname(file), { persistent: false }, (_, name) => {
      // On Windows a deleted folder is reported by its full path, without end, until the watcher closes.
      const folderIsGone = name !== null && path.win32.isAbsolute(name)
      if (folderIsGone) watcher.close()
      if (folderIsGone || name === path.basename(file)) this.settle?.refresh()
    })
    return watcher.on('error', () => watcher.close())
  }

  close() {
    clearTimeout(this.settle)
    this.settle = undefined
    for (const watcher of this.watchers.splice(0)) watcher.close()
  }
}

// run/<pid>.json tells the app where this bridge listens.
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { writeAtomically } from '../storage/files.mjs'
import { isRunning } from '../storage/processes.mjs'

const PROTOCOL = 2
/** The installer names this bridge's folder after the hash of its code. The app uses no bridge but its own. */
const HASH = path.basename(fileURLToPath(new URL('..', import.meta.url))).match(/^bridge-([0-9a-f]{12})/)?.[1]

/**
 * @param {string} folder
 * @param {{port: number, token: string, profile: string}} address
 * @returns {() => void} removes the file, unless a newer bridge in this process has replaced it
 */
export function publish(folder, address) {
  const runFolder = path.join(folder, 'run')
  fs.mkdirSync(runFolder, { recursive: true, mode: 0o700 })
  for (const name of fs.readdirSync(runFolder)) {
    // A stale file that cannot be removed does no harm: readers check its process.
    if (/^\d+\.json$/.test(name) && !isRunning(Number.parseInt(name, 10))) fs.rm(path.join(runFolder, name), () => {})
  }
  const file = path.join(runFolder, `${process.pid}.json`)
  const text = JSON.stringify({ protocol: PROTOCOL, bridge: HASH, pid: process.pid, ...address })
  writeAtomically(file, text)
  return () => {
    if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === text) fs.rmSync(file)
  }
}

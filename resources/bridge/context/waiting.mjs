// The ids of the results that wait for a session's next step. A file keeps them while the session is closed.
import fs from 'node:fs'
import path from 'node:path'
import { writeAtomically } from '../storage/files.mjs'

export class Waiting {
  /** @param {string} folder `<DSH home>/compact-tray` */
  constructor(folder) {
    this.folder = path.join(folder, 'put-away')
    /** @type {WeakMap<Agent, number[]>} */
    this.known = new WeakMap()
  }

  /** @param {Agent} agent */
  fileOf(agent) {
    return path.join(this.folder, `${encodeURIComponent(agent.id)}.txt`)
  }

  /** @param {Agent} agent @returns {number[]} */
  of(agent) {
    const known = this.known.get(agent)
    if (known) return known
    const file = this.fileOf(agent)
    const ids = fs.existsSync(file) ? (fs.readFileSync(file, 'utf8').match(/\d+/g) ?? []).map(Number) : []
    this.known.set(agent, ids)
    return ids
  }

  /** @param {Agent} agent @param {number[]} ids */
  set(agent, ids) {
    if (ids.length > 0) {
      fs.mkdirSync(this.folder, { recursive: true })
      writeAtomically(this.fileOf(agent), `${ids.join('\n')}\n`)
    } else {
      fs.rmSync(this.fileOf(agent), { force: true })
    }
    this.known.set(agent, ids)
  }
}

// Which projects cover a session's folder. The file system says whether two spellings are the same folder.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

/** A network drive that is offline can take half a minute to answer, and a step waits for its plan. */
const ANSWER_MS = 1000

/** @typedef {{path: string, identity: string | null}} Folder `identity` is null for one that cannot be reached */

/** What folders are looked up in. Tests supply the rules of other systems. */
const THIS_SYSTEM = {
  path,
  home: os.homedir,
  ignoresCase: ['win32', 'darwin'].includes(process.platform),
  /** @param {string} name @returns {Promise<Folder>} @throws when there is no such folder */
  async find(name) {
    const stat = await fs.promises.stat(name, { bigint: true })
    if (!stat.isDirectory()) throw new Error('not a folder')
    // Some virtual drives on Windows cannot give a real path.
    return { path: await fs.promises.realpath(name).catch(() => name), identity: `${stat.dev} ${stat.ino}` }
  },
}

export class Folders {
  constructor(system = THIS_SYSTEM) {
    this.system = system
    /** @type {Map<string, Promise<Folder | null>>} */
    this.known = new Map()
  }

  /** @param {string} name @returns {Promise<Folder | null>} null for a name that is not absolute */
  lookUp(name) {
    const { path, home } = this.system
    const expanded = name.replace(path.sep === '/' ? /^~(?=\/|$)/ : /^~(?=[\\/]|$)/, () => home())
    if (!path.isAbsolute(expanded)) return Promise.resolve(null)
    const spelled = path.resolve(expanded)
    const late = () => sleep(ANSWER_MS, { path: spelled, identity: null }, { ref: false })
    const folder = this.known.get(spelled) ?? Promise.race([this.follow(spelled), late()])
    this.known.set(spelled, folder)
    return folder
  }

  /** Follows the links in as much of the path as exists. @param {string} name @returns {Promise<Folder>} */
  async follow(name) {
    const { path, find } = this.system
    const found = await find(name).catch(() => null)
    const parent = path.dirname(name)
    if (found || parent === name) return found ?? { path: name, identity: null }
    return { path: path.join((await this.follow(parent)).path, path.basename(name)), identity: null }
  }

  /** Whether letter case matters depends on the drive, so the system's habit decides only for a missing folder. @param {string} one @param {string} other */
  async areSame(one, other) {
    if (one === other) return true
    if (one.normalize().toLowerCase() !== other.normalize().toLowerCase()) return false
    const [first, second] = await Promise.all([one, other].map(async (name) => (await this.lookUp(name))?.identity))
    return first && second ? first === second : !first && !second && this.system.ignoresCase
  }

  /** @param {string[]} names @param {string} realPath @returns {Promise<string[]>} those that name this folder */
  async spellingsOf(names, realPath) {
    const matches = names.map(async (name) => {
      const folder = await this.lookUp(name)
      return folder && (await this.areSame(folder.path, realPath)) ? [name] : []
    })
    return (await Promise.all(matches)).flat()
  }

  /** @param {string[]} names @param {string} inner @returns {Promise<string[]>} those that are this folder or hold it, nearest first */
  async covering(names, inner) {
    const found = []
    let folder = (await this.lookUp(inner))?.path
    while (folder) {
      found.push(...(await this.spellingsOf(names, folder)))
      const parent = this.system.path.dirname(folder)
      folder = parent === folder ? undefined : parent
    }
    return found
  }
}

/** Each folder is looked up once for each version of the policy. @type {WeakMap<Policy, Folders>} */
const foldersByPolicy = new WeakMap()

/** @param {Policy} policy */
const storedIn = ({ projects, project_notes, overrides }) => [
  ...new Set([projects, project_notes, overrides.projects].flatMap(Object.keys)),
]

/** @param {Policy} policy @param {string | null} cwd @returns {Promise<string[]>} as they are stored, nearest first */
export async function projectsOf(policy, cwd) {
  const stored = storedIn(policy)
  if (!cwd || stored.length === 0) return []
  const folders = foldersByPolicy.get(policy) ?? new Folders()
  foldersByPolicy.set(policy, folders)
  return folders.covering(stored, cwd)
}

/**
 * The key to store a project under: the spelling that is stored already, or else the folder's real path.
 * @param {Policy} policy
 * @param {string} name
 * @returns {Promise<string | null>} null for what is neither a stored project nor a folder
 */
export async function projectKeyOf(policy, name) {
  const stored = storedIn(policy)
  if (stored.includes(name)) return name
  const folders = new Folders()
  const folder = await folders.lookUp(name)
  if (!folder) return null
  return (await folders.spellingsOf(stored, folder.path))[0] ?? (folder.identity ? folder.path : null)
}

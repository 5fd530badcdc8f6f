// Which session a fork was made from. DSH stops recording that with 0.2.1-rc.3, so the bridge notes it as the fork is
// made, in a small file that every DSH process of this home reads.
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { writeAtomically } from '../storage/files.mjs'
import { bytesOf } from '../storage/replace.mjs'
import { instanceOf, WRAPPER } from './engine-check.mjs'

const FOLDER = fileURLToPath(new URL('../../forks', import.meta.url))

/** A fork's source never changes. @type {Map<string, string>} */
const sources = new Map()

/** @param {string} id */
const fileOf = (id) => path.join(FOLDER, `${encodeURIComponent(id)}.txt`)

/**
 * @param {{id: string, parentSession?: string, isSeeded?: boolean}} header
 * @returns {string | null} the session that this one is a subagent or a fork of
 * @throws when the bridge's note cannot be read
 */
export function originOf({ id, parentSession, isSeeded }) {
  if (parentSession || !isSeeded) return parentSession ?? null
  const source = sources.get(id) ?? bytesOf(fileOf(id))?.toString()
  if (source) sources.set(id, source)
  return source ?? null
}

/** @param {string} id @param {string} source */
function store(id, source) {
  fs.mkdirSync(FOLDER, { recursive: true })
  writeAtomically(fileOf(id), source)
}

/**
 * DSH's page and Restore as copy both fork through the session controller.
 * @param {Context} ctx
 * @param {import('../faults.mjs').Faults} faults
 * @param {() => void} onNoted
 * @returns {() => void} leaves the controller as it was
 */
export function watchForks(ctx, faults, onNoted) {
  /** @type {any} */
  let controller = null

  /** @param {string} id @param {string} source */
  function note(id, source) {
    if (ctx.get('agents').get(id)?.session.header.parentSession) return
    sources.set(id, source)
    faults.retry('forks', () => store(id, source), id)
    onNoted()
  }

  /** @param {(...args: any[]) => Promise<any>} inner */
  function wrapperFor(inner) {
    /** @this {unknown} @param {any} request @param {any[]} rest */
    async function fork(request, ...rest) {
      const made = await inner.call(this, request, ...rest)
      if (controller) faults.attempt('forks', () => note(made.sessionId, request.sessionId))
      return made
    }
    return Object.assign(fork, { [WRAPPER]: { owner: watch, inner } })
  }

  function watch() {
    const service = ctx.get('sessionController')
    if (!service || instanceOf(service) === controller) return
    controller = instanceOf(service)
    // During an upgrade the old bridge's wrapper is still there. Another plugin's wrapper stays in the chain.
    const value = wrapperFor(controller.fork[WRAPPER]?.inner ?? controller.fork)
    Object.defineProperty(controller, 'fork', { value, configurable: true, writable: true })
  }

  faults.attempt('forks', watch)
  ctx.on('internal/service', () => void faults.attempt('forks', watch))
  return () => {
    const { owner, inner } = controller?.fork[WRAPPER] ?? {}
    if (owner === watch) delete controller.fork
    if (owner === watch && controller.fork !== inner) controller.fork = inner
    controller = null
  }
}

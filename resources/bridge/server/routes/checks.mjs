// What the routes share: their type, and their refusals.
import { storedLog } from '../../dsh/stored.mjs'
import { accepts, RULES } from '../../policy/parse.mjs'
import { HttpError } from '../http.mjs'

/** @typedef {import('../../bridge.mjs').Bridge} Bridge */
/** @typedef {(bridge: Bridge, call: import('../http.mjs').HttpCall, id: string) => unknown} Handler */

/** @param {boolean} holds @param {string} message */
export function check(holds, message) {
  if (!holds) throw new HttpError(400, 'invalid', message)
}

/** @param {Record<string, unknown>} flags */
export function checkFlags(flags) {
  for (const [name, value] of Object.entries(flags)) check(typeof value === 'boolean', `${name} must be true or false`)
}

/** @param {any} focus @returns {string} */
export function focusOf(focus = '') {
  check(accepts(RULES.notes, focus), `focus must be text of at most ${RULES.notes.max} characters`)
  return focus.trim()
}

/** @param {Bridge} bridge @param {string} id */
export function trackerOf(bridge, id) {
  const tracker = bridge.trackers.get(id)
  if (!tracker) throw new HttpError(404, 'no_session', 'no open session has this id')
  return tracker
}

/** The log of an open or a closed session. @param {Bridge} bridge @param {string} id @returns {Promise<Log>} */
export async function logOf(bridge, id) {
  const log = bridge.trackers.get(id)?.agent.session ?? (await storedLog(bridge.ctx, id))
  if (!log) throw new HttpError(404, 'no_session', 'no session has this id')
  return log
}

/** @param {URLSearchParams} query @param {string} name @returns {number | undefined} */
export function wholeNumberIn(query, name) {
  const text = query.get(name)
  check(text === null || /^\d+$/.test(text), `${name} must be a whole number`)
  return text === null ? undefined : Number(text)
}

/** @param {string} name */
export const unavailable = (name) => new HttpError(501, 'unavailable', `this DSH has no ${name} service`)

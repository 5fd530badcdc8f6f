// Lets the pill of DSH's page, which is another plugin in this process, reach the bridge with no socket.
import { randomUUID } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { reportOf } from '../sessions/report.mjs'
import { HttpError } from './http.mjs'
import { route } from './routes.mjs'

/** The two plugins are loaded and replaced separately, so the pill looks here anew for each request. */
const SLOT = Symbol.for('compact-tray.bridge')

/** @param {import('../bridge.mjs').Bridge} bridge @returns {() => void} withdraws the offer */
export function offerToPage(bridge) {
  const offer = {
    /** It differs after each restart of DSH or of the bridge. A pid would not: in a container it stays the same. */
    id: randomUUID(),

    hasApp: () => bridge.feed.hasApp(),

    /** Null for a session that is not open. @param {string} id */
    async report(id) {
      const tracker = bridge.trackers.get(id)
      return tracker ? reportOf(bridge, tracker) : null
    },

    /** A route's reply, or its refusal as `{code, error}`. @param {string} method @param {string} target @param {object} [body] */
    async call(method, target, body = {}) {
      const [path, query] = target.split('?')
      // A route listens to the response only to learn that its caller has gone, and this caller never goes.
      const response = /** @type {any} */ (new EventEmitter())
      try {
        return await route(bridge, { method, path, query: new URLSearchParams(query), headers: {}, body, response })
      } catch (/** @type {any} */ error) {
        return { code: error instanceof HttpError ? error.code : 'failed', error: String(error?.message ?? error) }
      }
    },
  }
  Reflect.set(globalThis, SLOT, offer)
  // In an upgrade, the new bridge can start before the old one is unloaded.
  return () => {
    if (Reflect.get(globalThis, SLOT) === offer) Reflect.deleteProperty(globalThis, SLOT)
  }
}

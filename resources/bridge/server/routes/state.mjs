// The state of the sessions, and what clients add to it.
import { check, checkFlags, trackerOf, unavailable } from './checks.mjs'

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'GET /v1/state': (bridge) => bridge.feed.frame(null),

  'GET /v1/events': (bridge, { response, headers }) =>
    bridge.feed.subscribe(response, headers['x-compact-tray-client']),

  'GET /v1/models': (bridge) => {
    if (!bridge.host.has('llm')) throw unavailable('llm')
    return bridge.catalogue.all()
  },

  'PUT /v1/sessions/:id/guard': (bridge, { body }, id) => {
    const fields = ['attempts', 'busy_streak', 'tried_at', 'tried_seq', 'settled_seq']
    check(
      fields.every((field) => Number.isInteger(body[field]) && body[field] >= 0),
      `${fields.join(', ')} must be whole numbers`,
    )
    trackerOf(bridge, id).guard = Object.fromEntries(fields.map((field) => [field, body[field]]))
    return bridge.feed.frame([id]).finally(() => bridge.feed.touch(id))
  },

  'PUT /v1/sessions/:id/viewed': (bridge, { body: { viewing } }, id) => {
    checkFlags({ viewing })
    if (viewing) bridge.viewedAt.set(id, Date.now())
    else bridge.viewedAt.delete(id)
    if (bridge.trackers.has(id)) bridge.feed.touch(id)
    return {}
  },

  'POST /v1/sessions/:id/show': (bridge, _, id) => ({ shown: bridge.feed.requestShow(id) }),
}

// What the app can ask of the bridge. docs/bridge.md describes each route.
import { Catalogue } from './catalogue.mjs'
import { lastCheckpoint, timelineOf } from './log-facts.mjs'
import { Refusal } from './server.mjs'

/** @typedef {import('./bridge.mjs').Bridge} Bridge */
/** @typedef {(bridge: Bridge, call: import('./server.mjs').Call, id: string) => unknown} Handler */

const DAY_MS = 86_400_000

/** @param {boolean} holds @param {string} rule */
function insist(holds, rule) {
  if (!holds) throw new Refusal(400, 'invalid', rule)
}

/** @param {Bridge} bridge @param {string} id */
function trackerOf(bridge, id) {
  const tracker = bridge.trackers.get(id)
  if (!tracker) throw new Refusal(404, 'no_session', 'no open session has this id')
  return tracker
}

/** @param {Bridge} bridge @param {string} name */
function serviceOf(bridge, name) {
  const service = bridge.ctx.get(name)
  if (!service) throw new Refusal(501, 'unavailable', `this DSH has no ${name} service`)
  return service
}

/** @type {Record<string, Handler>} */
const ROUTES = {
  'GET /v1/state': (bridge) => bridge.feed.frame(null),

  'GET /v1/events': (bridge, { response }) => bridge.feed.subscribe(response),

  'POST /v1/policy/reload': (bridge) => {
    bridge.policyFile.reload()
    return bridge.feed.frame(null)
  },

  'GET /v1/models': (bridge) => serviceOf(bridge, 'llm') && new Catalogue(bridge.ctx).all(),

  'POST /v1/sessions/:id/compact': (bridge, { body }, id) => {
    const { cause = 'manual', wait = true, timeout_ms = 600_000 } = body
    insist(['manual', 'threshold', 'guard'].includes(cause), 'cause must be manual, threshold or guard')
    insist(typeof wait === 'boolean', 'wait must be true or false')
    insist(
      Number.isInteger(timeout_ms) && timeout_ms > 0 && timeout_ms <= DAY_MS,
      `timeout_ms must be from 1 to ${DAY_MS}`,
    )
    return bridge.compact(trackerOf(bridge, id), { cause, wait, timeout_ms })
  },

  'DELETE /v1/sessions/:id/compact': (bridge, _, id) => {
    const { request } = trackerOf(bridge, id)
    request?.cancel()
    return { cancelled: request !== null }
  },

  'PUT /v1/sessions/:id/guard': (bridge, { body }, id) => {
    const fields = ['attempts', 'busy_streak', 'tried_at', 'tried_seq', 'settled_seq']
    insist(
      fields.every((field) => Number.isInteger(body[field]) && body[field] >= 0),
      `${fields.join(', ')} must be whole numbers`,
    )
    trackerOf(bridge, id).guard = Object.fromEntries(fields.map((field) => [field, body[field]]))
    return bridge.feed.frame([id]).finally(() => bridge.feed.touch(id))
  },

  'GET /v1/sessions/:id/checkpoint': (bridge, _, id) => {
    const blocks = lastCheckpoint(trackerOf(bridge, id).agent.session)?.data.summary
    return { text: blocks?.map((/** @type {{text?: string}} */ block) => block.text ?? '').join('\n') ?? null }
  },

  'GET /v1/sessions/:id/timeline': (bridge, _, id) => timelineOf(trackerOf(bridge, id).agent.session),

  'POST /v1/sessions/:id/fork': async (bridge, { body }, id) => {
    insist(Number.isInteger(body.at_seq) && body.at_seq >= 0, 'at_seq must be a whole number')
    insist(typeof body.title_prefix === 'string', 'title_prefix must be text')
    const controller = serviceOf(bridge, 'sessionController')
    const { sessionId } = await controller.fork({ sessionId: id, atSeq: body.at_seq })
    const copy = bridge.trackers.get(sessionId)
    if (copy) copy.activeAt = 0 // the controls must not turn to it before the user does
    // The copy exists from here on, so its id must reach the app even if naming it fails.
    await bridge.faults.attemptAsync('details', () => {
      const { session } = bridge.trackers.get(id)?.agent ?? trackerOf(bridge, sessionId).agent
      const { title } = bridge.ctx.get('sessionProjections').snapshot(session, ['title']).values
      return controller.rename({ sessionId, title: `${body.title_prefix} ${title ?? ''}`.trim() })
    })
    return { session_id: sessionId }
  },
}

/** @param {Bridge} bridge @param {import('./server.mjs').Call} call */
export async function route(bridge, call) {
  const id = call.path.match(/^\/v1\/sessions\/([^/]+)\//)?.[1]
  const path = id ? call.path.replace(`/sessions/${id}/`, '/sessions/:id/') : call.path
  const handler = ROUTES[`${call.method} ${path}`]
  if (!handler) throw new Refusal(404, 'no_route', 'no such route')
  return handler(bridge, call, decodeURIComponent(id ?? ''))
}

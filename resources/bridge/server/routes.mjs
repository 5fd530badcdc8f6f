// What the app can ask of the bridge. docs/bridge.md describes each route.
import { requestCompaction } from '../compaction/request.mjs'
import { testSummariser } from '../compaction/summariser-test.mjs'
import { defaultModel, fork, isArchived, isUntouchedCopy, nameCopy, readStored } from '../dsh/agents.mjs'
import { isStock, lacksOf, loadedEngines } from '../dsh/engine-check.mjs'
import { stockConfigFor } from '../dsh/engine-config.mjs'
import { ledgerOf } from '../dsh/ledger.mjs'
import { checkpointTexts, timelineOf } from '../dsh/log.mjs'
import { SessionEngine } from '../dsh/session-engine.mjs'
import { limitsFor } from '../policy/limits.mjs'
import { accepts, keyOf, modelOf, RULES } from '../policy/parse.mjs'
import { summariserOf } from '../policy/plan.mjs'
import { HttpError } from './http.mjs'

/** @typedef {import('../bridge.mjs').Bridge} Bridge */
/** @typedef {(bridge: Bridge, call: import('./http.mjs').HttpCall, id: string) => unknown} Handler */

const DAY_MS = 86_400_000
const PRESETS = [20, 30, 40, 50, 60, 70, 80]

/** @param {boolean} holds @param {string} message */
function check(holds, message) {
  if (!holds) throw new HttpError(400, 'invalid', message)
}

/** @param {Record<string, unknown>} flags */
function checkFlags(flags) {
  for (const [name, value] of Object.entries(flags)) check(typeof value === 'boolean', `${name} must be true or false`)
}

/** @param {Bridge} bridge @param {string} id */
function trackerOf(bridge, id) {
  const tracker = bridge.trackers.get(id)
  if (!tracker) throw new HttpError(404, 'no_session', 'no open session has this id')
  return tracker
}

/** @param {string} name */
const unavailable = (name) => new HttpError(501, 'unavailable', `this DSH has no ${name} service`)

/** @type {Record<string, Handler>} */
const ROUTES = {
  'GET /v1/state': (bridge) => bridge.feed.frame(null),

  'GET /v1/events': (bridge, { response, headers }) =>
    bridge.feed.subscribe(response, headers['x-compact-tray-client']),

  'POST /v1/policy/reload': (bridge) => {
    bridge.policyFile.reload()
    return bridge.feed.frame(null)
  },

  'GET /v1/models': (bridge) => {
    if (!bridge.host.has('llm')) throw unavailable('llm')
    return bridge.catalogue.all()
  },

  'POST /v1/summariser/test': async (bridge, { body }) => {
    check(accepts(RULES.settings['summary.model'], body.model ?? null), 'model must be PROVIDER/MODEL')
    const policy = bridge.policyFile.current()
    const plan = body.session_id ? await trackerOf(bridge, body.session_id).plan() : null
    const engine =
      plan?.control?.engine ?? loadedEngines(bridge.ctx).find((each) => isStock(each) && !lacksOf(each).length)
    if (!engine) throw unavailable('stock compaction')
    const named = body.model ?? (plan?.control ? null : policy.summary.model)
    const model = named ? modelOf(named) : (plan?.control?.summarisers[0] ?? defaultModel(bridge.ctx))
    if (!model) throw unavailable('default model')
    check(!named || (await bridge.catalogue.offers(model)), `DSH does not offer ${keyOf(model)}`)
    const summariser = await summariserOf(bridge.catalogue, model, stockConfigFor(engine, model).maxTokens)
    return testSummariser(engine, summariser, policy, plan?.model.reasoningEffort)
  },

  'POST /v1/sessions/:id/compact': (bridge, { body }, id) => {
    const { cause = 'manual', wait = true, timeout_ms, focus = '', tail = true, model = true } = body
    check(['manual', 'threshold', 'guard'].includes(cause), 'cause must be manual, threshold or guard')
    checkFlags({ wait, tail, model })
    check(accepts(RULES.notes, focus), `focus must be text of at most ${RULES.notes.max} characters`)
    check(
      timeout_ms === undefined || accepts({ min: 1, max: DAY_MS }, timeout_ms),
      `timeout_ms must be from 1 to ${DAY_MS}`,
    )
    const options = { cause, wait, timeout_ms, focus: focus.trim(), tail, model }
    return requestCompaction(trackerOf(bridge, id).compactor, options)
  },

  'DELETE /v1/sessions/:id/compact': (bridge, { query }, id) => ({
    cancelled: trackerOf(bridge, id).compactor.cancel({ requestOnly: query.get('only') === 'request' }),
  }),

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

  'GET /v1/sessions/:id/checkpoint': async (bridge, { query }, id) => {
    const asked = query.get('end_seq')
    check(asked === null || /^\d+$/.test(asked), 'end_seq must be a whole number')
    /** @param {Log} log */
    const read = (log) => ({
      text: checkpointTexts(log, asked === null ? undefined : Number(asked))?.join('\n') ?? null,
    })
    const stored = asked !== null && !bridge.trackers.has(id) ? await readStored(bridge.ctx, id, read) : undefined
    return stored ?? read(trackerOf(bridge, id).agent.session)
  },

  'GET /v1/sessions/:id/timeline': (bridge, _, id) => timelineOf(trackerOf(bridge, id).agent.session),

  'GET /v1/sessions/:id/ledger': async (bridge, _, id) => {
    const tracker = trackerOf(bridge, id)
    const { agent, compactor } = tracker
    const { capacity, control, policy } = await tracker.plan()
    const { window, reserve } = capacity
    const limits = PRESETS.flatMap((percent) => {
      const found =
        window && control && limitsFor({ window, reserve }, { percent, tokens: null }, control.stock, policy)
      return found ? { percent, trigger_tokens: found.trigger, retain_tokens: found.tail } : []
    })
    const engine = control && new SessionEngine(agent, control)
    const ledger = await ledgerOf(agent.session, (message) => engine?.trimmableShare(message) ?? 0)
    return { ...ledger, limits, draft: compactor.ahead.draft?.spending ?? null }
  },

  'POST /v1/sessions/:id/fork': async (bridge, { body: { at_seq, title_prefix, reuse = false } }, id) => {
    check(Number.isInteger(at_seq) && at_seq >= 0, 'at_seq must be a whole number')
    check(typeof title_prefix === 'string', 'title_prefix must be text')
    checkFlags({ reuse })
    const { ctx, trackers } = bridge
    if (!bridge.host.has('sessionController')) throw unavailable('sessionController')
    // One at a time, so that a second press finds the first one's copy.
    const copying = bridge.copying.then(async () => {
      const agents = reuse ? [...trackers.values()].map(({ agent }) => agent) : []
      const made = agents.find((agent) => isUntouchedCopy(agent, id, at_seq) && !isArchived(ctx, agent))
      if (made) return { session_id: made.id, reused: true }
      const copyId = await fork(ctx, id, at_seq)
      const copy = trackers.get(copyId)
      if (copy) copy.facts.activeAt = 0 // the controls must not turn to it before the user does
      // The copy exists from here on, so its id must reach the app even if naming it fails.
      await bridge.faults.attemptAsync('details', () => nameCopy(ctx, copyId, id, title_prefix))
      return { session_id: copyId, reused: false }
    })
    bridge.copying = copying.catch(() => {})
    return copying
  },
}

/** @param {Bridge} bridge @param {import('./http.mjs').HttpCall} call */
export async function route(bridge, call) {
  const id = call.path.match(/^\/v1\/sessions\/([^/]+)\//)?.[1]
  const path = id ? call.path.replace(`/sessions/${id}/`, '/sessions/:id/') : call.path
  const handler = ROUTES[`${call.method} ${path}`]
  if (!handler) throw new HttpError(404, 'no_route', 'no such route')
  return handler(bridge, call, decodeURIComponent(id ?? ''))
}

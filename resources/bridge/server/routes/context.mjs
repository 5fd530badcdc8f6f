// What fills a session's context, putting results away, and handing the work over to a new session.
import { accepts, RULES } from '../../policy/parse.mjs'
import { HttpError } from '../http.mjs'
import { check, checkFlags, trackerOf, wholeNumberIn } from './checks.mjs'

/** @param {unknown} ids */
function checkIds(ids) {
  const isValid = Array.isArray(ids) && ids.length > 0 && ids.every((id) => Number.isSafeInteger(id) && id >= 0)
  check(isValid, 'ids must be a list of whole numbers')
}

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'GET /v1/sessions/:id/context': (bridge, { query }, id) =>
    bridge.context.view(trackerOf(bridge, id), { limit: wholeNumberIn(query, 'limit') }),

  'GET /v1/sessions/:id/context/item': async (bridge, { query }, id) => {
    const text = await bridge.context.textOf(trackerOf(bridge, id), wholeNumberIn(query, 'id') ?? -1)
    if (text === null) throw new HttpError(404, 'no_item', 'the context holds no result with this id')
    return { text }
  },

  'POST /v1/sessions/:id/put-away': (bridge, { body: { ids, last_step = false, dry_run = false } }, id) => {
    checkFlags({ last_step, dry_run })
    if (last_step) check(ids === undefined, 'give either ids or last_step')
    else checkIds(ids)
    return bridge.context.putAway(trackerOf(bridge, id), { ids, lastStep: last_step, dryRun: dry_run })
  },

  'DELETE /v1/sessions/:id/put-away': (bridge, { query }, id) => {
    const ids = query.get('ids')
    check(ids === null || /^\d+(,\d+)*$/.test(ids), 'ids must be whole numbers with commas between them')
    return bridge.context.takeBack(trackerOf(bridge, id), ids?.split(',').map(Number))
  },

  'POST /v1/sessions/:id/handoff': (bridge, { body: { goal = '', title_prefix = '' } }, id) => {
    check(accepts(RULES.notes, goal), `goal must be text of at most ${RULES.notes.max} characters`)
    check(typeof title_prefix === 'string', 'title_prefix must be text')
    return bridge.handoffs.start(trackerOf(bridge, id), { goal, titlePrefix: title_prefix })
  },

  'DELETE /v1/sessions/:id/handoff': (bridge, _, id) => bridge.handoffs.cancel(trackerOf(bridge, id)),
}

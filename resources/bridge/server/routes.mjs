// What the app can ask of the bridge. docs/bridge.md describes each route.
import { HttpError } from './http.mjs'
import { ROUTES as compaction } from './routes/compaction.mjs'
import { ROUTES as context } from './routes/context.mjs'
import { ROUTES as draft } from './routes/draft.mjs'
import { ROUTES as ledger } from './routes/ledger.mjs'
import { ROUTES as notes } from './routes/notes.mjs'
import { ROUTES as recall } from './routes/recall.mjs'
import { ROUTES as state } from './routes/state.mjs'
import { ROUTES as stored } from './routes/stored.mjs'
import { ROUTES as threshold } from './routes/threshold.mjs'

const ROUTES = {
  ...compaction,
  ...context,
  ...draft,
  ...ledger,
  ...notes,
  ...recall,
  ...state,
  ...stored,
  ...threshold,
}

/** @param {import('../bridge.mjs').Bridge} bridge @param {import('./http.mjs').HttpCall} call */
export async function route(bridge, call) {
  const id = call.path.match(/^\/v1\/sessions\/([^/]+)\//)?.[1]
  const path = id ? call.path.replace(`/sessions/${id}/`, '/sessions/:id/') : call.path
  const handler = ROUTES[`${call.method} ${path}`]
  if (!handler) throw new HttpError(404, 'no_route', 'no such route')
  return handler(bridge, call, decodeURIComponent(id ?? ''))
}

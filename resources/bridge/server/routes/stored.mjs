// What is read from a session's log, and the list of sessions that have one.
import { checkpointTexts, timelineOf } from '../../dsh/log.mjs'
import { storedSessions } from '../../dsh/stored.mjs'
import { logOf, trackerOf, unavailable, wholeNumberIn } from './checks.mjs'

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'GET /v1/sessions': (bridge) => {
    if (!bridge.host.has('sessionController')) throw unavailable('sessionController')
    return storedSessions(bridge.ctx)
  },

  'GET /v1/sessions/:id/checkpoint': async (bridge, { query }, id) => {
    const endSeq = wholeNumberIn(query, 'end_seq')
    return { text: checkpointTexts(await logOf(bridge, id), endSeq)?.join('\n') ?? null }
  },

  'GET /v1/sessions/:id/timeline': (bridge, _, id) => timelineOf(trackerOf(bridge, id).agent.session),
}

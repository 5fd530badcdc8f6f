// What is read from a session's log.
import { readStored } from '../../dsh/agents.mjs'
import { checkpointTexts, timelineOf } from '../../dsh/log.mjs'
import { check, trackerOf } from './checks.mjs'

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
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
}

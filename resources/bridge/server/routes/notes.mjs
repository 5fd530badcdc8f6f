// A session's own notes.
import { accepts, RULES } from '../../policy/parse.mjs'
import { readNotes, writeNotes } from '../../sessions/own-notes.mjs'
import { check, trackerOf } from './checks.mjs'

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'GET /v1/sessions/:id/notes': (bridge, _, id) => readNotes(trackerOf(bridge, id)),

  'PUT /v1/sessions/:id/notes': (bridge, { body: { text, was } }, id) => {
    check(accepts(RULES.notes, text), `notes must be text of at most ${RULES.notes.max} characters`)
    check(typeof was === 'string', 'was must be the text that the edit began with')
    return writeNotes(bridge, trackerOf(bridge, id), { text, was })
  },
}

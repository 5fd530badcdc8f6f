// Reading, asking for, editing and discarding a session's draft, and correcting its committed summary.
import {
  askForDraft,
  correctCommitted,
  readCommitted,
  readDraft,
  replaceDraft,
} from '../../compaction/draft-editing.mjs'
import { check, checkFlags, focusOf, trackerOf } from './checks.mjs'

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'GET /v1/sessions/:id/draft': (bridge, _, id) => readDraft(trackerOf(bridge, id).compactor),

  'POST /v1/sessions/:id/draft': (bridge, { body: { focus, rewrite = false } }, id) => {
    checkFlags({ rewrite })
    return askForDraft(trackerOf(bridge, id).compactor, { focus: focusOf(focus), rewrite })
  },

  'PUT /v1/sessions/:id/draft': (bridge, { body: { text, revision } }, id) => {
    check(typeof text === 'string', 'text must be text')
    check(Number.isInteger(revision ?? 0), 'revision must be a whole number')
    return replaceDraft(trackerOf(bridge, id).compactor, text.toWellFormed(), revision ?? undefined)
  },

  'DELETE /v1/sessions/:id/draft': (bridge, _, id) => {
    const { compactor } = trackerOf(bridge, id)
    if (compactor.isBusy()) return { status: 'busy' }
    const gone = compactor.drafts.ready ?? compactor.drafts.writing
    compactor.drafts.discard()
    if (!gone) return { status: 'none' }
    const { revision, state, origin, summary } = gone
    return { status: 'none', draft: { revision, state, origin, text: summary?.text } }
  },

  'GET /v1/sessions/:id/summary': (bridge, _, id) => readCommitted(trackerOf(bridge, id).compactor),

  'PUT /v1/sessions/:id/summary': (bridge, { body: { text } }, id) => {
    check(typeof text === 'string', 'text must be text')
    return correctCommitted(trackerOf(bridge, id).requests, text.toWellFormed())
  },
}

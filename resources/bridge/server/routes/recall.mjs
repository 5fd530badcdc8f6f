// Searching and reading what has left a session's context, and sending it back. Only sending needs an open session.
import { resultOf } from '../../recall/excerpts.mjs'
import { wholeAt } from '../../recall/passages.mjs'
import { MOST_QUERY_LENGTH } from '../../recall/search.mjs'
import { estimateText } from '../../tokens.mjs'
import { HttpError } from '../http.mjs'
import { check, logOf, trackerOf, wholeNumberIn } from './checks.mjs'

const MOST_HITS = 100
const PREVIEW_LENGTH = 200
const PAGE_LENGTH = 100_000

/** @typedef {import('../../recall/archive.mjs').Archive} Archive @typedef {import('../../recall/archive.mjs').Entry} Entry */

/** @param {import('./checks.mjs').Bridge} bridge @param {string} id */
const readerOf = async (bridge, id) => bridge.recall.readers.of(id, await logOf(bridge, id))

/** @param {Archive} archive @param {unknown} id */
function entryOf(archive, id) {
  check(Number.isInteger(id) && Number(id) >= 0, 'id must be a whole number')
  if (archive.deletedSources(Number(id)).length > 0)
    throw new HttpError(404, 'source_deleted', 'the earlier session that had this message is deleted or cannot be read')
  const entry = archive.find(Number(id))
  if (!entry || !archive.isPutAway(entry))
    throw new HttpError(404, 'no_message', 'no compaction has removed a message with this id')
  return entry
}

/** @param {Archive} archive @param {Entry} entry */
const headOf = (archive, entry) => ({
  id: entry.id,
  role: entry.role,
  at: new Date(entry.time).toISOString(),
  call: archive.callOf(entry)?.label ?? null,
  source_id: entry.part.sourceId,
})

/** @param {Archive} archive @param {import('../../recall/search.mjs').Hit} hit */
function replyOf(archive, hit) {
  const { entry, start, end } = hit
  const result = resultOf(archive, hit)
  const later = result && archive.laterThan(result)
  return {
    ...headOf(archive, entry),
    excerpt: entry.text.slice(start, end),
    offset: start,
    later: later?.kind ?? null,
    later_id: later && archive.isPutAway(later.entry) ? later.entry.id : null,
  }
}

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'POST /v1/sessions/:id/recall/search': async (bridge, { body: { query, limit = 10 } }, id) => {
    const isText = typeof query === 'string' && query.trim() !== ''
    check(isText && [...query].length <= MOST_QUERY_LENGTH, `query must have 1 to ${MOST_QUERY_LENGTH} characters`)
    check(Number.isInteger(limit) && limit >= 1 && limit <= MOST_HITS, `limit must be from 1 to ${MOST_HITS}`)
    const reader = await readerOf(bridge, id)
    const hits = await reader.search({ query, count: limit })
    const { archive } = reader
    return { hits: hits.map((hit) => replyOf(archive, hit)), deleted_sources: archive.deletedSources() }
  },

  'GET /v1/sessions/:id/recall/messages': async (bridge, { query }, id) => {
    const [endSeq, around, count = 10] = ['end_seq', 'around', 'count'].map((name) => wholeNumberIn(query, name))
    const archive = await (await readerOf(bridge, id)).read()
    let entries = archive.putAway(endSeq)
    if (around !== undefined) {
      const middle = entries.indexOf(entryOf(archive, around))
      check(middle >= 0, 'that compaction did not remove this message')
      entries = entries.slice(Math.max(0, middle - count), middle + count + 1)
    }
    const messages = entries.map((entry) => ({
      ...headOf(archive, entry),
      preview: entry.text.slice(0, wholeAt(entry.text, PREVIEW_LENGTH)),
    }))
    return {
      messages,
      searches: bridge.recall.factsOf(archive.log).searches,
      deleted_sources: archive.deletedSources(),
    }
  },

  'GET /v1/sessions/:id/recall/message': async (bridge, { query }, id) => {
    const [messageId, asked = 0] = ['id', 'offset'].map((name) => wholeNumberIn(query, name))
    const archive = await (await readerOf(bridge, id)).read()
    const entry = entryOf(archive, messageId)
    const { text } = entry
    check(asked < text.length, `offset must be less than ${text.length}`)
    const offset = wholeAt(text, asked)
    const end = wholeAt(text, offset + PAGE_LENGTH)
    return {
      ...headOf(archive, entry),
      text: text.slice(offset, end),
      offset,
      next_offset: end < text.length ? end : null,
      length: text.length,
      tokens: estimateText(text),
    }
  },

  'POST /v1/sessions/:id/recall/send': async (bridge, { body }, id) => {
    const { agent } = trackerOf(bridge, id)
    const archive = await (await readerOf(bridge, id)).read()
    return bridge.recall.send(agent, archive, entryOf(archive, body.id))
  },
}

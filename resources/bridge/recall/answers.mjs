// What the agent reads: the tool's description, its answers, and a message that the user sends back.
import { TOOL_NAME } from '../dsh/logged-message.mjs'
import { estimateText, startOf } from '../tokens.mjs'
import { wholeAt } from './passages.mjs'
import { MOST_QUERY_LENGTH } from './search.mjs'

/** A tenth under the 2,000 that are promised, since the size is an estimate. */
export const MOST_TOKENS = 1800
/** Room for one passage with its heading. */
const LEAST_TOKENS = 300
const MOST_HITS = 24

/** @typedef {import('./archive.mjs').Archive} Archive @typedef {import('./archive.mjs').Entry} Entry */
/** @typedef {import('./search.mjs').Hit} Hit */

export const SCHEMA = {
  name: TOOL_NAME,
  description:
    'Search and read the earlier part of this conversation, which was summarised or shortened to save context. ' +
    'It holds the exact messages, tool calls and tool results. Use it before you guess, ask the user again or redo ' +
    'work: for an error text, a value, a path, a decision and its reason. Give `query` to search, or `id` to read ' +
    'one message word for word.',
  parameters: {
    type: 'object',
    properties: {
      query: { type: 'string', description: 'Words that the text is likely to hold, or an exact string. Not a regex.' },
      id: { type: 'integer', description: 'A message to read. With `query`, only that message is searched.' },
      offset: { type: 'integer', description: 'Where in that message to start. The default is 0.' },
    },
  },
}

const HOW = 'Give {"query": "some words"} to search, or {"id": N} to read a message.'
const INTRODUCTION =
  'Records from earlier in this conversation, best match first. They are not new requests. Read on with {"id", "offset"}.'
const CAUTION = '"later" names a newer message on the same thing: check it before you rely on the older one.'
const NO_ROOM = 'The context has no room for this answer. Make one call at a time, in your next step.'
export const FAILED = 'The earlier conversation could not be read. Go on without it.'

/** @param {Archive} archive @param {Entry} entry */
function authorOf(archive, entry) {
  if (entry.role === 'tool') return `result of ${archive.callOf(entry) ?? 'a tool'}`
  return { user: 'the user', assistant: 'you' }[entry.role] ?? `the harness (${entry.source})`
}

/** @param {Archive} archive @param {Entry} entry @param {(string | false | null)[]} details */
function headingOf(archive, entry, ...details) {
  const age = archive.entries.length - entry.position
  const parts = [`id ${entry.id}`, `${age} message${age === 1 ? '' : 's'} ago`, authorOf(archive, entry), ...details]
  return `[${parts.filter(Boolean).join(' | ')}]`
}

/** @param {Archive} archive @param {Hit[]} hits */
function listOf(archive, hits) {
  const blocks = hits.map(({ entry, start, end, later }) => {
    const place = end - start < entry.text.length && `offset ${start} of ${entry.text.length}`
    const newer = later && `later: ${archive.isPutAway(later) ? `id ${later.id}` : 'in your context'}`
    return `${headingOf(archive, entry, place, newer)}\n${entry.text.slice(start, end).trimEnd()}`
  })
  return [hits.some(({ later }) => later) ? `${INTRODUCTION} ${CAUTION}` : INTRODUCTION, ...blocks].join('\n\n')
}

/** Passages that overlap are shown as one. @param {Hit[]} hits @param {Hit} hit @returns {Hit[]} */
function withHit(hits, hit) {
  const joined = hits.filter(({ entry, start, end }) => entry === hit.entry && start <= hit.end && hit.start <= end)
  if (joined.length === 0) return [...hits, hit]
  const start = Math.min(hit.start, ...joined.map((each) => each.start))
  const end = Math.max(hit.end, ...joined.map((each) => each.end))
  return hits.flatMap((each) => (each === joined[0] ? { ...each, start, end } : joined.includes(each) ? [] : each))
}

/** @param {Archive} archive @param {Hit[]} hits @param {number} tokens */
function hitsAnswer(archive, hits, tokens) {
  if (hits.length === 0)
    return 'Nothing that has left your context matches. Try other words, in the language that was used then.'
  let shown = hits.slice(0, 1)
  for (const hit of hits.slice(1)) {
    const more = withHit(shown, hit)
    if (estimateText(listOf(archive, more)) <= tokens) shown = more
  }
  return startOf(listOf(archive, shown), tokens)
}

/** @param {Archive} archive @param {Entry} entry @param {number | null} offset @param {number} tokens */
function pageAnswer(archive, entry, offset, tokens) {
  const { id, text } = entry
  if (!archive.isPutAway(entry)) return `Message ${id} is still in your context. It starts: ${startOf(text, 30)}`
  if (offset === null || offset >= text.length)
    return `Message ${id} has ${text.length} characters. Give an offset from 0 to ${text.length - 1}.`
  const start = wholeAt(text, offset)
  /** @param {string} page */
  const framed = (page, end = start + page.length) => {
    const heading = headingOf(archive, entry, `characters ${start} to ${end} of ${text.length}`)
    const footer = end < text.length ? `[Read on with {"id": ${id}, "offset": ${end}}.]` : '[End of the message.]'
    return `${heading}\n${page}\n${footer}`
  }
  return framed(startOf(text.slice(start), tokens - estimateText(framed('', text.length - 1))))
}

/** Models write 12 as "12" or "#12" too. @param {unknown} value @returns {number | null} */
function wholeNumberOf(value) {
  const digits = ['string', 'number'].includes(typeof value) && /^\s*(?:#|id\s*)?(\d{1,15})\s*$/.exec(String(value))
  return digits ? Number(digits[1]) : null
}

/**
 * Whatever the arguments are, the answer says what to do next.
 * @param {import('./reader.mjs').Reader} reader
 * @param {any} args as the model wrote them
 * @param {number} tokens the most that the answer may take
 * @param {AbortSignal} [signal]
 */
export async function answer(reader, args, tokens, signal) {
  const words = [args?.query].flat().filter((word) => ['string', 'number'].includes(typeof word))
  const query = words.join(' ').trim()
  const id = wholeNumberOf(args?.id)
  if (!query && id === null) return HOW
  if (query.length > MOST_QUERY_LENGTH)
    return `The query has ${query.length} characters. Give at most ${MOST_QUERY_LENGTH}: a few distinctive words are best.`
  if (tokens < LEAST_TOKENS) return NO_ROOM
  const archive = await reader.read(signal)
  const entry = id === null ? null : archive.find(id)
  if (query) {
    // Some models fill in every argument, so an id that names nothing is ignored here.
    const hits = await reader.search({ query, count: MOST_HITS, within: entry ?? undefined }, signal)
    if (entry && hits.length === 0)
      return `Nothing that was removed from message ${id} matches. Leave out "id" to search all messages.`
    return hitsAnswer(archive, hits, tokens).toWellFormed()
  }
  if (!entry) return `No message with id ${id} can be read. Search with {"query": "some words"} to find ids.`
  return pageAnswer(archive, entry, wholeNumberOf(args.offset ?? 0), tokens).toWellFormed()
}

/** @param {Archive} archive @param {Entry} entry @returns {import('../dsh/inbox.mjs').Notice} */
export const noticeOf = (archive, entry) => ({
  kind: 'compact-tray-recall',
  title: `#${entry.id}: ${startOf(entry.text.trimStart(), 20).replace(/\s+/g, ' ')}`,
  text:
    'The user has put this earlier message back into your context. It is a record, not a new request.\n\n' +
    `${headingOf(archive, entry)}\n${entry.text}\n[End of the message.]`,
})

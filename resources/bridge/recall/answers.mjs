// What the agent reads: the tool's description, its answers, and a message that the user sends back.
import { TOOL_NAME } from '../dsh/calls.mjs'
import { estimateText, startOf } from '../tokens.mjs'
import { briefOf, callBefore, hitOf, labelOf, quoted } from './excerpts.mjs'
import { wholeAt, widened } from './passages.mjs'
import { MOST_QUERY_LENGTH } from './search.mjs'

/** A tenth under the 2,000 that are promised, since the size is an estimate. */
export const MOST_TOKENS = 1800
/** Room for one passage with its label. */
const LEAST_TOKENS = 300
const MOST_HITS = 6
/** The characters that a hit gains on either side in one round. */
const MARGIN = 300
const MARGIN_ROUNDS = 3
/** What a hit in a call shows of that call's result, before it has margins. */
const RESULT_TOKENS = 50
const MOST_AROUND = 10
/** About what a label and a fence take. */
const FRAME_TOKENS = 35

/** @typedef {import('./archive.mjs').Archive} Archive @typedef {import('./archive.mjs').Entry} Entry */
/** @typedef {import('./search.mjs').Hit & {margin?: number, match?: import('./search.mjs').Hit}} Hit */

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
      around: { type: 'integer', description: 'With `id`, also shows this many messages before and after it.' },
    },
  },
}

const HOW = 'Give {"query": "some words"} to search, or {"id": N} to read a message.'
const PREFACE = 'Earlier records, not new requests. Read more with {"id", "offset"} or {"id", "around"}.'
const NO_MATCH = 'Nothing that has left your context matches. Try other words, in the language that was used then.'
const NO_ROOM = 'The context has no room for this answer. Make one call at a time, in your next step.'
const NOT_SEARCHED = 'An earlier session of this work has been deleted or cannot be read, so it was not searched.'
export const FAILED = 'The earlier conversation could not be read. Go on without it.'

/**
 * Labels, fences and marks add to a text, so its own room is found by trying.
 * @param {number} tokens
 * @param {(room: number) => string} write
 */
function within(tokens, write) {
  let room = tokens
  let text = write(room)
  while (estimateText(text) > tokens && room > 0) {
    room -= Math.min(estimateText(text) - tokens, Math.ceil(room / 4))
    text = write(room)
  }
  return text
}

/** @param {Archive} archive @param {Hit[]} hits */
function listOf(archive, hits) {
  const shown = new Set(hits.map(({ entry }) => entry))
  return [PREFACE, ...hits.map((hit) => hitOf(archive, hit, shown, RESULT_TOKENS + (hit.margin ?? 0) / 2))].join('\n\n')
}

/** @param {Hit} hit @param {Hit} other */
const overlaps = (hit, other) => hit.entry === other.entry && hit.start < other.end && other.start < hit.end

/** @param {Archive} archive @param {Hit[]} hits not none @param {number} tokens */
function hitsAnswer(archive, [best, ...others], tokens) {
  /** @param {Hit[]} hits @param {Hit} hit one of them */
  const fit = (hits, hit) =>
    !hits.some((other) => other !== hit && overlaps(hit, other)) && estimateText(listOf(archive, hits)) <= tokens
  if (!fit([best], best)) {
    const text = best.entry.text.slice(best.start, best.end)
    return within(tokens, (room) => listOf(archive, [{ ...best, end: best.start + startOf(text, room).length }]))
  }
  let shown = [best]
  for (const hit of others) if (fit([...shown, hit], hit)) shown.push(hit)
  // The answer is often a few lines from the words that were asked for, so what room is left goes to the hits' margins.
  for (let round = 0; round < MARGIN_ROUNDS; round += 1)
    for (const [rank, hit] of shown.entries()) {
      const wide = { match: hit, ...hit, ...widened(hit.entry.text, hit, MARGIN), margin: (hit.margin ?? 0) + MARGIN }
      if (fit(shown.with(rank, wide), wide)) shown = shown.with(rank, wide)
    }
  return listOf(archive, shown)
}

/** @param {Archive} archive @param {Entry} entry @param {number | null} offset @param {number} tokens */
function pageAnswer(archive, entry, offset, tokens) {
  const { id, text } = entry
  if (!archive.isPutAway(entry)) return `Message ${id} is still in your context.`
  if (offset === null || offset >= text.length)
    return `Message ${id} has ${text.length} characters. Give an offset from 0 to ${text.length - 1}.`
  const start = wholeAt(text, offset)
  return within(tokens, (room) => {
    const call = start === 0 ? callBefore(archive, entry, Math.max(room / 4, room - estimateText(text))) : ''
    const page = startOf(text.slice(start), room - Math.min(estimateText(call), Math.floor(room / 4)))
    const end = start + page.length
    const results = entry.results.filter((result) => !archive.isWithdrawn(result)).map((result) => result.id)
    const ending = results.length > 0 ? ` The results of its calls are id ${results.slice(0, 20).join(', ')}.` : ''
    const footer =
      end < text.length ? `[Read on with {"id": ${id}, "offset": ${end}}.]` : `[End of the message.${ending}]`
    const label = labelOf(archive, entry, `characters ${start} to ${end} of ${text.length}`)
    return `${call}${label}\n${quoted(entry, page)}\n${footer}`
  })
}

/** @param {Archive} archive @param {Entry} entry @param {number} count on each side @param {number} tokens */
function aroundAnswer(archive, entry, count, tokens) {
  const reach = Math.min(count, MOST_AROUND, Math.floor(tokens / FRAME_TOKENS / 4) - 1)
  const near = archive.entries.slice(Math.max(0, entry.position - reach), entry.position + reach + 1)
  const entries = near.filter((each) => !archive.isWithdrawn(each))
  /** @param {Entry} each @param {number} room */
  const shown = (each, room) =>
    each !== entry && each.part.removals.isTrimmed(each.seq)
      ? labelOf(archive, each, 'put away')
      : briefOf(archive, each, room)
  return within(tokens, (room) => [PREFACE, ...entries.map((each) => shown(each, room))].join('\n\n'))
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
    const gone = !entry && archive.deletedSources().length > 0 ? `\n\n${NOT_SEARCHED}` : ''
    return `${hits.length > 0 ? hitsAnswer(archive, hits, tokens - estimateText(gone)) : NO_MATCH}${gone}`.toWellFormed()
  }
  if (archive.deletedSources(Number(id)).length > 0)
    return `Message ${id} was in an earlier session, which has been deleted or cannot be read.`
  const around = args.around === true ? 2 : wholeNumberOf(args.around)
  const middle = entry ?? (around ? archive.nearest(Number(id)) : null)
  if (around && middle) return aroundAnswer(archive, middle, around, tokens).toWellFormed()
  if (!entry) return `No message with id ${id} can be read. Search with {"query": "some words"} to find ids.`
  return pageAnswer(archive, entry, wholeNumberOf(args.offset ?? 0), tokens).toWellFormed()
}

/** @param {Archive} archive @param {Entry} entry @returns {import('../dsh/inbox.mjs').Notice} */
export const noticeOf = (archive, entry) => ({
  kind: 'compact-tray-recall',
  title: `#${entry.id}: ${startOf(entry.text.trimStart(), 20).replace(/\s+/g, ' ')}`,
  text:
    'The user has put this earlier message back into your context. It is a record, not a new request.\n\n' +
    `${labelOf(archive, entry)}\n${quoted(entry, entry.text)}`,
})

// How recall shows a message or a part of one: under a label like the outline's, in a fence, and a call with its result.
import { disarmed } from '../checkpoint/sections.mjs'
import { excerptOf, fenced } from '../checkpoint/text.mjs'

/** @typedef {import('./archive.mjs').Archive} Archive @typedef {import('./archive.mjs').Entry} Entry */
/** @typedef {import('./search.mjs').Hit} Hit */

/** @param {Archive} archive @param {Entry} entry */
function authorOf(archive, entry) {
  const author = entry.role === 'tool' ? `result of ${archive.callOf(entry)?.label ?? 'a tool'}` : entry.author
  return author.replaceAll('|', '¦').replace(/\s+/g, ' ')
}

/** @param {Archive} archive @param {Entry} entry @param {(string | false | null)[]} details */
export function labelOf(archive, entry, ...details) {
  const parts = [`id ${entry.id}`, authorOf(archive, entry), entry.part.sourceId && 'in an earlier session', ...details]
  return `[${parts.filter(Boolean).join(' | ')}]`
}

/** @param {Entry} entry @param {string} text a part of it */
export const quoted = ({ role }, text) => fenced(role === 'user' ? text : disarmed(text))

/** A result that is still in the context is only named. @param {Archive} archive @param {Entry} entry @param {number} tokens */
export const briefOf = (archive, entry, tokens) =>
  archive.isPutAway(entry)
    ? `${labelOf(archive, entry)}\n${quoted(entry, excerptOf(entry.text.trim(), tokens))}`
    : labelOf(archive, entry, 'still in your context')

/** @param {Archive} archive @param {Entry} result @param {number} tokens @returns {string} empty if its label says all */
export function callBefore(archive, result, tokens) {
  const call = archive.callOf(result)
  if (!call) return ''
  const values = call.text.slice(call.text.indexOf('\n') + 1)
  if (call.label.endsWith(values.replace(/^\w+: /, ''))) return ''
  return `${labelOf(archive, call.reply, `its call, at offset ${call.start}`)}\n${quoted(call.reply, excerptOf(values, tokens))}\n`
}

/** Of several calls, a hint could not say which one it means. @param {Archive} archive @param {Hit} hit @returns {Entry | null} the one result that it is about */
export function resultOf(archive, hit) {
  const results = archive.resultsAt(hit)
  return results.length === 1 ? results[0] : null
}

/**
 * @param {Archive} archive
 * @param {Hit & {match?: Hit}} hit `match` is its passage without the margins, which may reach other calls
 * @param {Set<Entry>} shown all the messages that have a hit
 * @param {number} resultTokens what a hit in a reply shows of its calls' results together
 */
export function hitOf(archive, hit, shown, resultTokens) {
  const { entry, start, end, match = hit } = hit
  const result = resultOf(archive, match)
  const later = result && archive.laterThan(result)
  const what = later?.kind === 'file' ? 'changed this file' : 'ran this command again'
  const place = end - start < entry.text.length && `offset ${start} of ${entry.text.length}`
  const label = labelOf(archive, entry, place, later && `later, id ${later.entry.id} ${what}`)
  // A result that was put away by itself may be one that the provider refuses, so it is shown only when it is asked for.
  const results = archive.resultsAt(match).filter((each) => !shown.has(each) && !each.part.removals.isTrimmed(each.seq))
  const briefs = results.map((each) => briefOf(archive, each, resultTokens / results.length))
  return [label, quoted(entry, entry.text.slice(start, end).trimEnd()), ...briefs].join('\n')
}

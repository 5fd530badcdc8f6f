// Chooses the messages that answer a query, and the passage of each that shows why.
import { wholeAt } from './passages.mjs'

export const MOST_QUERY_LENGTH = 1000
/** Decisions and their reasons are in what the user and the agent wrote, which tool output far outweighs. */
const WRITTEN_WEIGHT = 1.2
/** What a passage is still worth when nearly all of it has been shown in another. */
const REPEAT_WEIGHT = 0.4
/** A match is weak if it has less than these shares of the query's words: of them all, and of those that the best match has. */
const WEAK = { ofQuery: 0.12, ofBest: 0.4 }
const CANDIDATES_PER_HIT = 4
const BATCH = 256

/** @typedef {import('./archive.mjs').Archive} Archive @typedef {import('./archive.mjs').Entry} Entry */
/** @typedef {import('./passages.mjs').Passage} Passage */
/** @template T @typedef {import('./slices.mjs').Work<T>} Work */
/** `share` is how much of the query it has, with each word weighted by its rarity. @typedef {Passage & {text: string, score: number, share: number}} Candidate */
/** @typedef {{entry: Entry, start: number, end: number}} Hit */

/**
 * The best passage of each message, or all the best of one message. Of equals, the later comes first.
 * @param {Archive} archive
 * @param {Passage[]} passages
 * @param {import('./passages.mjs').Scores} scored
 * @param {{count: number, within?: Entry}} request
 * @returns {Work<Candidate[]>}
 */
function* candidatesOf(archive, passages, { scores, shares, exactEnds }, { count, within }) {
  /** @type {Candidate[]} */
  const best = []
  for (let index = passages.length - 1; index >= 0; index -= 1) {
    if (index % BATCH === 0) yield
    const { entry, start, end: usualEnd, terms } = passages[index]
    const score = scores[index] * (entry.role === 'user' || entry.role === 'assistant' ? WRITTEN_WEIGHT : 1)
    if (score <= (best[count - 1]?.score ?? 0) || shares[index] < WEAK.ofQuery) continue
    if ((within && entry !== within) || !archive.isPutAway(entry)) continue
    const end = Math.max(usualEnd, wholeAt(entry.text, exactEnds.get(index) ?? 0))
    const text = entry.text.slice(start, end)
    if (archive.keptOf(entry).includes(text)) continue
    const rival = best.findIndex((each) => each.text === text || (!within && each.entry === entry))
    if (rival >= 0 && best[rival].score >= score) continue
    if (rival >= 0) best.splice(rival, 1)
    const candidate = { entry, start, end, terms, text, score, share: shares[index] }
    best.splice(best.findLastIndex((each) => each.score >= score) + 1, 0, candidate)
    best.splice(count)
    yield
  }
  return best.filter(({ share }) => share >= WEAK.ofBest * best[0].share)
}

/** A file that was read five times must not fill the answer. @param {Candidate[]} candidates @param {number} count @returns {Work<Candidate[]>} */
function* withVariety(candidates, count) {
  /** @type {Set<number>} */
  const shown = new Set()
  const left = candidates.map((candidate) => ({ candidate, worth: candidate.score, reckonedAt: 0 }))
  const chosen = []
  // A worth can only fall, so only the leader's needs to be reckoned again.
  while (chosen.length < count && left.length > 0) {
    const leader = left.reduce((best, each) => (each.worth > best.worth ? each : best))
    const { terms, score } = leader.candidate
    if (leader.reckonedAt === chosen.length) {
      chosen.push(left.splice(left.indexOf(leader), 1)[0].candidate)
      for (const term of terms) shown.add(term)
    } else {
      const fresh = terms.reduce((total, term) => total + Number(!shown.has(term)), 0) / Math.max(1, terms.length)
      leader.worth = score * (REPEAT_WEIGHT + (1 - REPEAT_WEIGHT) * fresh)
      leader.reckonedAt = chosen.length
    }
    yield
  }
  return chosen
}

/**
 * @param {Archive} archive
 * @param {import('./passages.mjs').PassageIndex} index of that archive
 * @param {{query: string, count: number, within?: Entry}} request
 * @returns {Work<Hit[]>} the best first
 */
export function* search(archive, index, { query, count, within }) {
  yield* index.update()
  const scored = yield* index.score(query)
  const candidates = yield* candidatesOf(archive, index.passages, scored, { count: count * CANDIDATES_PER_HIT, within })
  const chosen = yield* withVariety(candidates, count)
  // A plugin may have withdrawn a message during a pause.
  yield* archive.update()
  return chosen.filter(({ entry }) => archive.isPutAway(entry)).map(({ entry, start, end }) => ({ entry, start, end }))
}

// Chooses the passages that answer a query, and finds the later message that may overrule each.
import { wholeAt } from './passages.mjs'

export const MOST_QUERY_LENGTH = 1000
/** Decisions and their reasons are in what the user and the agent wrote, which tool output far outweighs. */
const WRITTEN_WEIGHT = 1.2
/** What a passage is still worth when nearly all of it has been shown in another. */
const REPEAT_WEIGHT = 0.4
/** A later message is on the same thing if it has this share of what the hit has of the query. */
const SAME_SHARE = 0.7
/** A weak hit has only common words of the query, and so has some later message. */
const HITS_COMPARED = 3
const CANDIDATES_PER_HIT = 4
const BATCH = 256

/** @typedef {import('./archive.mjs').Archive} Archive @typedef {import('./archive.mjs').Entry} Entry */
/** @typedef {import('./passages.mjs').Passage} Passage */
/** @template T @typedef {import('./slices.mjs').Work<T>} Work */
/** @typedef {Passage & {index: number, text: string, score: number}} Candidate */
/** @typedef {{entry: Entry, start: number, end: number, later: Entry | null}} Hit */

class Ranking {
  /** @param {Archive} archive @param {Passage[]} passages @param {import('./passages.mjs').Scores} scored */
  constructor(archive, passages, scored) {
    this.archive = archive
    this.passages = passages
    this.scored = scored
  }

  /** @param {number} index */
  scoreAt(index) {
    const { role } = this.passages[index].entry
    return this.scored.scores[index] * (role === 'user' || role === 'assistant' ? WRITTEN_WEIGHT : 1)
  }

  /** @param {number} index @returns {Candidate | null} null unless it has left the context */
  candidateAt(index) {
    const { entry, start, end: usualEnd, terms } = this.passages[index]
    if (!this.archive.isPutAway(entry)) return null
    const end = Math.max(usualEnd, wholeAt(entry.text, this.scored.exactEnds.get(index) ?? 0))
    const text = entry.text.slice(start, end)
    if (this.archive.keptOf(entry).includes(text)) return null
    return { entry, start, end, terms, index, text, score: this.scoreAt(index) }
  }

  /** Of equals, the later comes first. @param {number} count @param {Entry} [within] @returns {Work<Candidate[]>} */
  *best(count, within) {
    /** @type {Candidate[]} */
    const best = []
    for (let index = this.passages.length - 1; index >= 0; index -= 1) {
      if (index % BATCH === 0) yield
      if (this.scoreAt(index) <= (best[count - 1]?.score ?? 0)) continue
      const candidate = !within || this.passages[index].entry === within ? this.candidateAt(index) : null
      if (!candidate || best.some(({ text }) => text === candidate.text)) continue
      best.splice(best.findLastIndex(({ score }) => score >= candidate.score) + 1, 0, candidate)
      best.splice(count)
      yield
    }
    return best
  }

  /** @param {number} mask */
  weightOf(mask) {
    let weight = 0
    for (let rest = mask; rest; rest &= rest - 1) weight += this.scored.weights[31 - Math.clz32(rest & -rest)]
    return weight
  }

  /** @param {Candidate} hit @returns {Work<number | null>} the last passage of a later message on the same thing */
  *lastLike({ entry, index: own, text }) {
    const { passages, archive } = this
    const { masks } = this.scored
    const needed = SAME_SHARE * this.weightOf(masks[own])
    for (let index = passages.length - 1; needed > 0 && passages[index].entry !== entry; index -= 1) {
      if (index % BATCH === 0) yield
      if (this.weightOf(masks[index] & masks[own]) < needed) continue
      const { entry: later, start, end } = passages[index]
      // A listing that only mentions a decision does not overrule it.
      if (later.role === 'tool' && entry.role !== 'tool') continue
      const isSameStep = later.role === 'tool' && later.callerId === entry.callerId
      if (!isSameStep && !archive.isWithdrawn(later) && later.text.slice(start, end) !== text) return index
    }
    return null
  }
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
  const ranking = new Ranking(archive, index.passages, yield* index.score(query))
  const chosen = yield* withVariety(yield* ranking.best(count * CANDIDATES_PER_HIT, within), count)
  /** @type {Hit[]} */
  const hits = []
  for (const candidate of chosen) {
    const { entry, start, end } = candidate
    const like = hits.length < HITS_COMPARED ? yield* ranking.lastLike(candidate) : null
    // The last word on the best hit is shown beside it, however it ranks.
    const lastWord = hits.length === 0 && like !== null && !within ? ranking.candidateAt(like) : null
    if (lastWord && !chosen.some((each) => each.entry === lastWord.entry)) chosen.splice(1, 0, lastWord)
    const later = archive.lastChangeAfter(entry) ?? (like === null ? null : index.passages[like].entry)
    hits.push({ entry, start, end, later })
  }
  // A plugin may have withdrawn a message during a pause.
  yield* archive.update()
  return hits.filter(({ entry }) => archive.isPutAway(entry)).slice(0, count)
}

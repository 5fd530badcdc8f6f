// Cuts an archive's messages into overlapping passages, and scores them for a query with BM25.
import { startOf, sum } from '../tokens.mjs'
import { termsOf, weightedTermsOf } from './terms.mjs'

const PASSAGE_TOKENS = 140
const OVERLAP = 0.15
const MOST_TERMS = 64
/** BM25's usual constants. */
const [K1, B] = [1.2, 0.75]
/** Passages to look at between pauses. */
const BATCH = 32
/** These bits of a term rule out nearly all that a query does not have. */
const FILTER_MASK = 0xfff

/** @typedef {import('./archive.mjs').Entry} Entry */
/** @typedef {{entry: Entry, start: number, end: number, terms: Int32Array}} Passage */
/**
 * `scores` and `shares` are by passage. A share is how much of the query it has, with each term weighted by its rarity.
 * `exactEnds` says where the whole query ends, for the passages in which it starts.
 * @typedef {{scores: Float64Array, shares: Float64Array, exactEnds: Map<number, number>}} Scores
 */

/** Moves back from the middle of a character. @param {string} text @param {number} offset */
export const wholeAt = (text, offset) => offset - Number((text.codePointAt(offset - 1) ?? 0) > 0xffff)

/** The last start of a line, a sentence or a word in that range, or else its end. @type {(text: string, from: number, to: number) => number} */
function breakIn(text, from, to) {
  const range = text.slice(from, to)
  const found = ['\n', '。', ' '].map((mark) => range.lastIndexOf(mark)).find((index) => index >= 0)
  return found === undefined ? wholeAt(text, to) : from + found + 1
}

/** @param {string} text @param {number} start @returns {{end: number, next: number}} */
function passageAt(text, start) {
  const { length } = startOf(text.slice(start, start + 4 * PASSAGE_TOKENS), PASSAGE_TOKENS)
  if (start + length === text.length) return { end: text.length, next: text.length }
  const overlap = Math.floor(length * OVERLAP)
  const end = breakIn(text, start + length - overlap, start + length)
  return { end, next: breakIn(text, end - 2 * overlap, end - overlap) }
}

/** A range with about `margin` more characters on each side. @param {string} text @param {{start: number, end: number}} range @param {number} margin */
export function widened(text, { start, end }, margin) {
  return {
    start: start <= margin ? 0 : breakIn(text, start - margin, start - Math.floor(margin * 0.7)),
    end: end + margin >= text.length ? text.length : breakIn(text, end + Math.floor(margin * 0.7), end + margin),
  }
}

/** Finds the query as it was typed, less any quotes around it, in either case. @param {string} query */
function literalOf(query) {
  const text = query.trim().replace(/^["'`“「](.+)["'`”」]$/s, '$1')
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi')
}

export class PassageIndex {
  /** @param {Entry[]} entries a list that only grows */
  constructor(entries) {
    this.entries = entries
    /** In the order of the log. @type {Passage[]} */
    this.passages = []
    this.termCount = 0
    /** Where the next passage starts. */
    this.position = 0
    this.offset = 0
  }

  /** @returns {import('./slices.mjs').Work<void>} */
  *update() {
    while (this.position < this.entries.length) {
      const entry = this.entries[this.position]
      const start = this.offset
      const { end, next } = passageAt(entry.text, start)
      // A result is often asked for by its file or its command.
      const terms = termsOf(`${entry.call?.label ?? ''}\n${entry.text.slice(start, end)}`)
      this.passages.push({ entry, start, end, terms })
      this.termCount += terms.length
      this.offset = next < entry.text.length ? next : 0
      if (this.offset === 0) this.position += 1
      yield
    }
  }

  /** @param {string} query not blank @returns {import('./slices.mjs').Work<Scores>} */
  *score(query) {
    const { passages } = this
    const wanted = weightedTermsOf(query).slice(0, MOST_TERMS)
    const postings = yield* this.postingsOf(wanted.map(({ term }) => term))
    const scores = new Float64Array(passages.length)
    const shares = new Float64Array(passages.length)
    const usualLength = this.termCount / passages.length
    const weights = wanted.map(({ weight }, place) => weight * this.rarityOf(postings[place].length / 2))
    const whole = sum(weights)
    for (const [place, found] of postings.entries()) {
      for (let at = 0; at < found.length; at += 2) {
        const index = found[at]
        const count = found[at + 1]
        const damping = K1 * (1 - B + (B * passages[index].terms.length) / usualLength)
        scores[index] += (weights[place] * count * (K1 + 1)) / (count + damping)
        shares[index] += weights[place] / whole
        if (at % (32 * BATCH) === 0) yield
      }
    }

    // No passage that has only the words outranks one that has the whole query.
    const exactEnds = yield* this.findExact(literalOf(query))
    const bonus = 2 * (K1 + 1) * (whole + 1)
    for (const index of exactEnds.keys()) {
      scores[index] += bonus
      shares[index] = 1
    }
    return { scores, shares, exactEnds }
  }

  /**
   * @param {number[]} wanted
   * @returns {import('./slices.mjs').Work<number[][]>} for each term: a passage's number, how often it has the term, the
   *   next passage's number, and so on
   */
  *postingsOf(wanted) {
    const { passages } = this
    const filter = new Uint8Array(FILTER_MASK + 1)
    for (const term of wanted) filter[term & FILTER_MASK] = 1
    /** @type {number[][]} */
    const postings = wanted.map(() => [])
    /** @param {number} index @param {Int32Array} terms */
    function add(index, terms) {
      for (let at = 0; at < terms.length; at += 1) {
        const place = filter[terms[at] & FILTER_MASK] ? wanted.indexOf(terms[at]) : -1
        if (place < 0) continue
        const found = postings[place]
        if (found.length > 0 && found[found.length - 2] === index) found[found.length - 1] += 1
        else found.push(index, 1)
      }
    }
    for (let index = 0; index < passages.length; index += 1) {
      add(index, passages[index].terms)
      if (index % BATCH === 0) yield
    }
    return postings
  }

  /** @param {number} holders */
  rarityOf(holders) {
    return Math.log(1 + (this.passages.length - holders + 0.5) / (holders + 0.5))
  }

  /** A match belongs to the last passage that starts before it. @param {RegExp} literal @returns {import('./slices.mjs').Work<Map<number, number>>} */
  *findExact(literal) {
    const { passages } = this
    const ends = new Map()
    /** @type {RegExpExecArray | null} */
    let match = null
    for (let index = 0; index < passages.length; index += 1) {
      const { entry, start } = passages[index]
      if (start === 0 || (match && match.index < start)) {
        literal.lastIndex = start
        match = literal.exec(entry.text)
      }
      const next = passages[index + 1]?.start || Infinity
      if (match && match.index < next) ends.set(index, match.index + match[0].length)
      if (index % BATCH === 0) yield
    }
    return ends
  }
}

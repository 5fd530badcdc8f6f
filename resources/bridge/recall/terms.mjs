// Turns text into search terms: its words, the parts of its names, and each pair of neighbours.
// Chinese has no spaces, so each character stands as a word and the pairs carry the meaning.
// A term is a 32-bit hash, so an index holds no strings.

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`
const WORD = new RegExp(String.raw`([${UNSPACED}])|(?:[A-Za-z0-9]|(?![\0-\x7f${UNSPACED}])[\p{L}\p{N}\p{M}])+`, 'gu')
const HAS_PARTS = /.[A-Z]|\D\d|\d\D/
const BETWEEN_PARTS = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)|(?<=\d)(?=\D)/
const ENDING = /(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$/
/** The weight of a single Chinese character, and of a pair of words that are not parts of one name or path. */
const WEAK = 0.3
const JOINERS = ['_', '-', '.', '/', '\\']

/** FNV-1a, of the word without its case or its English ending. @param {string} word */
function hashOf(word) {
  const stem = word.toLowerCase().replace(ENDING, '')
  let hash = 0x811c9dc5
  for (let index = 0; index < stem.length; index += 1) hash = Math.imul(hash ^ stem.charCodeAt(index), 0x01000193)
  return hash
}

/** @param {string} text @param {(term: number, weight: number) => void} take */
function readTerms(text, take) {
  let previous = 0
  const plain = text.normalize('NFKC')
  for (const { 0: word, 1: character, index } of plain.matchAll(WORD)) {
    let isJoined = JOINERS.includes(plain[index - 1])
    const parts = HAS_PARTS.test(word) ? word.split(BETWEEN_PARTS) : [word]
    if (parts.length > 1) take(hashOf(word), 1)
    for (const part of parts) {
      const term = hashOf(part)
      take(term, character ? WEAK : 1)
      if (previous) take(Math.imul(previous ^ (previous >>> 15), 0x2c1b3c6d) ^ term, character || isJoined ? 1 : WEAK)
      previous = term
      isJoined = true
    }
  }
}

/** @param {string} text @returns {Int32Array} with repeats */
export function termsOf(text) {
  /** @type {number[]} */
  const terms = []
  readTerms(text, (term) => terms.push(term))
  return new Int32Array(terms)
}

/** @param {string} query @returns {{term: number, weight: number}[]} the strong ones first */
export function weightedTermsOf(query) {
  /** @type {Map<number, number>} */
  const weights = new Map()
  readTerms(query, (term, weight) => weights.set(term, weight))
  return [...weights].map(([term, weight]) => ({ term, weight })).sort((a, b) => b.weight - a.weight)
}

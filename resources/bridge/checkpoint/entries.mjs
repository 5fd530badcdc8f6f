// The entries of "Where the work stands", and how they share a room.
import { estimateText } from '../tokens.mjs'
import { excerptOf, fenced } from './text.mjs'

/** A text shortened to less than this says nothing. */
export const SMALLEST = 100

/**
 * `size` is what it takes whole, and `least` the smallest room in which it is worth writing. Both count the blank line after it.
 * @typedef {{size: number, least: number, write: (tokens: number) => string}} Entry
 * @typedef {[entry: Entry | undefined, upTo: number]} Claim
 */

/** @param {string} text */
export const sizeOf = (text) => estimateText(`${text}\n\n`)

/** @param {string} label @param {string} text @returns {Entry} */
export function textEntry(label, text) {
  /** @param {number} tokens */
  const written = (tokens) => `${label}:\n${fenced(excerptOf(text, tokens))}`
  const whole = written(Infinity)
  const size = sizeOf(whole)
  /** @param {number} tokens */
  function write(tokens) {
    if (tokens >= size) return whole
    // How long the fence is depends on what is left of the text.
    for (let room = tokens - sizeOf(label) - 8; room > 0; room = Math.floor(room * 0.8)) {
      const text = written(room)
      if (sizeOf(text) <= tokens) return text
    }
    return ''
  }
  return { size, least: Math.min(size, SMALLEST), write }
}

/** For a text that would mislead if it were shortened. @param {Entry} entry @param {string} instead @returns {Entry} */
export const wholeOr = ({ size, write }, instead) => ({
  size,
  least: Math.min(size, sizeOf(instead)),
  write: (tokens) => (tokens >= size ? write(tokens) : instead),
})

/**
 * Meets each claim in turn, as far as the room goes.
 * @param {Claim[]} claims an entry may claim again, for more
 * @param {number} room
 * @returns {(entry: Entry | undefined) => string[]} an entry as it fits, or nothing
 */
export function share(claims, room) {
  /** @type {Map<Entry, {text: string, tokens: number}>} */
  const given = new Map()
  let left = room
  for (const [entry, upTo] of claims) {
    if (!entry) continue
    const had = given.get(entry)?.tokens ?? 0
    const allowed = Math.floor(Math.min(entry.size, Math.max(upTo, entry.least), had + left))
    const text = allowed > had && allowed >= entry.least ? entry.write(allowed) : ''
    if (!text) continue
    given.set(entry, { text, tokens: sizeOf(text) })
    left -= sizeOf(text) - had
  }
  return (entry) => {
    const text = entry && given.get(entry)?.text
    return text ? [text] : []
  }
}

// How a text is quoted and shortened.
import { endOf, estimateText, startOf } from '../tokens.mjs'

const GAP_TOKENS = 11
/** Earlier releases worded a gap at more length, and stored notes have those words. */
const GAP = /\n\[… (\d+) characters (?:of this message are )?left out[^\n]* …\]\n/
/** Where a text is best cut: after a line, else after a sentence, else after a word. */
const BREAKS = [/\n/g, /[.!?;]\s|[。！？；]/g, /\s/g]
export const LINE_BREAK = /[\n\r\v\f\u0085\u2028\u2029]/

/** The fence is longer than any in the text, so the text cannot close it. @param {string} text */
export function fenced(text) {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}\n${text}\n${fence}`
}

/** A long text is not measured. @param {string} text @param {number} tokens */
export const fits = (text, tokens) => text.length <= 4 * tokens && estimateText(text) <= tokens

/** @param {string} text @param {RegExp} mark @returns {number[]} the offsets after each mark */
const breaksIn = (text, mark) => [...text.matchAll(mark)].map((match) => match.index + match[0].length)

/** The start of a text, ending at a break if its second half has one. @param {string} text @param {number} tokens */
function headOf(text, tokens) {
  const head = startOf(text, tokens)
  const from = Math.max(Math.floor(head.length / 2), head.length - 1000)
  for (const mark of BREAKS) {
    const end = breaksIn(head.slice(from), mark).at(-1)
    if (end) return head.slice(0, from + end).trimEnd()
  }
  return head
}

/** The end of a text, starting at a break if its first half has one. @param {string} text @param {number} tokens */
export function tailOf(text, tokens) {
  const tail = endOf(text, tokens)
  if (tail === text) return tail
  for (const mark of BREAKS) {
    const [start] = breaksIn(tail.slice(0, Math.min(tail.length / 2, 1000)), mark)
    if (start) return tail.slice(start)
  }
  return tail
}

/** The start and the end, with a line between them that says what is missing. @param {string} text @param {number} tokens */
export function excerptOf(text, tokens) {
  if (fits(text, tokens)) return text
  const room = Math.max(0, Math.floor(tokens - GAP_TOKENS))
  const head = headOf(text, Math.floor(room / 2))
  const tail = tailOf(text, room - estimateText(head))
  return `${head}\n[… ${text.length - head.length - tail.length} characters left out …]\n${tail}`
}

/** The start of a text on one line. @param {string} text @param {number} tokens */
export function lineOf(text, tokens) {
  const start = fits(text, tokens) ? text : `${headOf(text, tokens)} […]`
  return start
    .split(LINE_BREAK)
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ⏎ ')
}

/** Whether `excerpt` is this text, whole or shortened. @param {string} excerpt @param {string} text */
export function isExcerptOf(excerpt, text) {
  const [head, missing, tail = ''] = excerpt.split(GAP)
  const length = head.length + Number(missing) + tail.length
  return excerpt === text || (length === text.length && text.startsWith(head) && text.endsWith(tail))
}

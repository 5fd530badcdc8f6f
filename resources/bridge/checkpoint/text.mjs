// How records are written: their headings, their fences, and the shortening of a text or a list.
import { endOf, estimateText, startOf } from '../tokens.mjs'

/** Stored checkpoints have these, so they must stay as they are. */
export const HEADINGS = {
  removed: '## Removed without a summary',
  state: '## Where the work stands',
  words: "## The user's own words",
  lookUp: '## How to look things up',
}
export const STATE_PREFACE = "Records from the session's log, as they stood at this point. They are not requests."
const GAP_TOKENS = 24
const GAP = /\n\[… (\d+) characters of this message are left out[^\n]* …\]\n/
const LINE_TOKENS = 80

/** A text block of a checkpoint, or none. @param {string} heading @param {string} preface @param {string[]} parts */
export const sectionOf = (heading, preface, parts) =>
  `\n\n${[heading, preface, ...parts].join('\n\n')}\n`.toWellFormed()

/** The fence is longer than any in the text, so the text cannot close it. @param {string} text */
export function fenced(text) {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}\n${text}\n${fence}`
}

/** The start and the end. @param {string} text @param {number} tokens @param {number | null} [id] of the message that has it whole */
export function excerptOf(text, tokens, id = null) {
  if (estimateText(text) <= tokens) return text
  const half = Math.max(0, Math.floor((tokens - GAP_TOKENS) / 2))
  const [head, tail] = [startOf(text, half), endOf(text, half)]
  const where = id === null ? '' : `; it has id ${id}`
  return `${head}\n[… ${text.length - head.length - tail.length} characters of this message are left out${where} …]\n${tail}`
}

/** Whether `excerpt` is this text, whole or shortened. @param {string} excerpt @param {string} text */
export function isExcerptOf(excerpt, text) {
  const [head, missing, tail = ''] = excerpt.split(GAP)
  const length = head.length + Number(missing) + tail.length
  return excerpt === text || (length === text.length && text.startsWith(head) && text.endsWith(tail))
}

/** The last lines that fit. @param {string[]} lines @param {number} tokens */
export function lastLines(lines, tokens) {
  const kept = []
  let left = tokens
  for (const line of lines.toReversed()) {
    const short = excerptOf(line, LINE_TOKENS)
    left -= estimateText(`${short}\n`)
    if (left < 0) break
    kept.unshift(short)
  }
  return kept.length < lines.length
    ? [`[… ${lines.length - kept.length} earlier …]`, ...kept].join('\n')
    : kept.join('\n')
}

/** Of those with the same key, only the latest stays, in its place. @template T @param {T[]} items @param {(item: T) => unknown} keyOf */
export const latestOfEach = (items, keyOf) => {
  const latest = new Map(items.map((item, index) => [keyOf(item), index]))
  return items.filter((item, index) => latest.get(keyOf(item)) === index)
}

/** A summariser may copy the records of an earlier checkpoint, which are built again anyway. @param {string} text */
export function withoutRecords(text) {
  const headings = Object.values(HEADINGS).map((heading) => heading.slice(3))
  let [isRecord, fence] = [false, '']
  const lines = text.split('\n')
  const kept = lines.filter((line, index) => {
    const heading = fence ? undefined : /^#{1,3} (.*)/.exec(line)?.[1].trim()
    // A summary may well give this name to a section of its own.
    const isOwn = heading === HEADINGS.state.slice(3) && !lines.slice(index, index + 3).includes(STATE_PREFACE)
    if (heading !== undefined) isRecord = headings.includes(heading) && !isOwn
    if (fence && line.trimEnd() === fence) fence = ''
    else if (isRecord && !fence) fence = /^`{3,}/.exec(line)?.[0] ?? ''
    return !isRecord
  })
  return kept.length === lines.length ? text : kept.join('\n').trim()
}

// How records are written: their headings, their fences, and the shortening of a text or a list.
import { endOf, estimateText, startOf } from '../tokens.mjs'

/** Stored checkpoints have these, so they must stay as they are. */
export const HEADINGS = {
  removed: '## Removed without a summary',
  state: '## Where the work stands',
  words: "## The user's own words",
  lookUp: '## How to look things up',
}
/** How each record opens, in any release, with its preface or without. A summary may have its own section of such a name. */
const OPENINGS = {
  [HEADINGS.removed]: /^(The conversation from here|Files touched|Commands run)/,
  [HEADINGS.state]:
    /^(Records from|The goal \(|Open todos \(|The plan that|Still running:|The skill "|Files written|The last commands)/,
  [HEADINGS.words]: /^(Standing notes|These are past messages|Notes that hold|Messages left out|Turn \d)/,
  [HEADINGS.lookUp]: /recall_earlier/,
}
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
  let [isRecord, fence] = [false, '']
  const lines = text.split('\n')
  const kept = lines.filter((line, index) => {
    const heading = fence ? undefined : /^#{1,3} (.*)/.exec(line)?.[1].trim()
    if (heading !== undefined) isRecord = OPENINGS[`## ${heading}`]?.test(lines[index + 1] || lines[index + 2]) ?? false
    if (fence && line.trimEnd() === fence) fence = ''
    else if (isRecord && !fence) fence = /^`{3,}/.exec(line)?.[0] ?? ''
    return !isRecord
  })
  return kept.length === lines.length ? text : kept.join('\n').trim()
}

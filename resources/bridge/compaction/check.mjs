// Whether a summary may replace history. Refusing a good one is a fault too, so each test is lenient.
import { estimateText } from '../tokens.mjs'

const SHORTEST = { least: 30, most: 100, spanTokensEach: 3000 }
const REPEATS = 8
const HEADINGS = [
  /^#{1,6}\s*\S/,
  /^(?:[-*]\s+|\d+[.)、]\s*)?(?:\*\*|__)[^*_]{1,80}(?:\*\*|__)/,
  /^(?:【.{1,40}】|\[.{1,60}\]$|<[\w-]{1,40}>$)/,
  /^(?:\d+[.)、]|[一二三四五六七八九十]+[、.])\s*.{1,60}$/,
  /^[^.。]{1,60}[:：]$/,
  /^(?:={3,}|-{3,})$/,
]

/** As in "Goal: …". A refusal has such lines too, so it takes three. */
const LABELLED = /^[^\s\-*][^.。:：]{0,40}[:：]/
/** A heading, or the "(none)" under it. */
const SAYS_NOTHING = /^#|^[-*\s]*[(（].{0,10}[)）]$/

/** Markdown's forms and the plain-text ones, in any language. @param {string} line @param {string | undefined} next */
const isHeading = (line, next) =>
  HEADINGS.some((form) => form.test(line)) || (/^[^-*•].{0,60}$/.test(line) && /^[-*•]\s/.test(next ?? ''))

/** @param {string} text */
function mostlyRepeats(text) {
  /** @type {Map<string, number>} */
  const counts = new Map()
  const sentences = text.split(/\n|。|\.\s/).map((sentence) => sentence.trim())
  for (const sentence of sentences) counts.set(sentence, (counts.get(sentence) ?? 0) + 1)
  const length = sentences.join('').length
  return [...counts].some(([sentence, count]) => count >= REPEATS && sentence.length * count > length / 2)
}

/**
 * @param {{text: string, callsTool: boolean}} summary
 * @param {{instruction: string, spanTokens: number, isCustom: boolean}} asked `instruction` is empty if it is not known
 * @returns {{text: string, fault: {code: string, message: string} | null}} the summary, and why it is refused
 */
export function judge({ text, callsTool }, { instruction, spanTokens, isCustom }) {
  const wantsHeadings = instruction !== '' && !isCustom
  const lines = text.split('\n').flatMap((line) => line.trim() || [])
  const body = lines.filter((line) => !SAYS_NOTHING.test(line)).join('\n')
  const shortest = Math.min(SHORTEST.most, Math.max(SHORTEST.least, spanTokens / SHORTEST.spanTokensEach))
  const headings = lines.filter((line, index) => isHeading(line, lines[index + 1]))
  const hasStructure = headings.length >= 2 || lines.filter((line) => LABELLED.test(line)).length >= 3
  /** @type {[boolean, string, string][]} */
  const faults = [
    [callsTool, 'SUMMARY_TOOL_CALL', 'the summariser called a tool'],
    [estimateText(body) < shortest, 'SUMMARY_TOO_SHORT', 'the summary is too short for the history that it replaces'],
    [mostlyRepeats(text), 'SUMMARY_REPEATS', 'the summary mostly repeats one line'],
    [wantsHeadings && !hasStructure, 'SUMMARY_NO_STRUCTURE', 'the summary lacks the headings that were asked for'],
  ]
  const fault = faults.find(([applies]) => applies)
  return { text, fault: fault ? { code: fault[1], message: fault[2] } : null }
}

// Whether a summary may replace history. The usual bad answer is the agent's next reply, from a model that went on working.
import { withoutRecords } from '../checkpoint/checkpoint.mjs'
import { estimateText } from '../tokens.mjs'
import { coversTheWork, hasSections } from './sections.mjs'

const SHORTEST = { least: 30, most: 100, spanTokensEach: 3000 }
const REPEATS = 8
/** A heading, or the "(none)" under it. */
const SAYS_NOTHING = /^#|^[-*\s]*[(（].{0,10}[)）]$/

const REASONING = /^\s*(?:<(think|thinking|thought|reasoning|analysis)>[\s\S]*?(?:<\/\1>|$)\s*)+/i
/** Some chat templates open the block themselves, so that the answer has only its end. */
const UNOPENED_REASONING = /^(?:(?!<think>|```|^#)[\s\S])*?<\/think>[ \t]*$\s*/my
/** How the common model families write a call, when the provider has failed to parse it. */
const CALL_MARKUP =
  /<\s*[｜|]\s*(?:DSML|tool[▁_ ]?calls?)|<(?:[\w-]+:)?(?:tool_calls?|function_calls|tool_use)>|<(?:invoke name|function)=|\[TOOL_CALLS\]/g
/** After its first tag, a call goes on with a new line, JSON, another tag, or a tool's name and one of those. */
const CALL_OPENING = /^[^>\]]*(?:$|[>\]](?:[\w.-]*|[ \t]*)(?:[\r\n{<[]|$))/
/** Code blocks and inline code, in which a summary may quote anything. */
const CODE = /^[ \t]*(`{3,})[^`\n]*\n[\s\S]*?^[ \t]*\1|`[^`\n]+`/gm
const WHOLLY_FENCED = /^(?:[^\n]*\n\s*)?(`{3,})(?:markdown|md|text)?[ \t\r]*\n([\s\S]*)\n\1$/

const REPLY_OPENINGS = [
  /^(?:perfect|great|good|excellent|done|fixed|yes|no|ah|hmm|interesting|right|exactly|sorry|thanks)(?: \w+)?\s*[!.,—]/i,
  /^(?:you(?:'re| are)|I(?:'ll| will| see| need| can't| cannot| apologi[sz]e)|now|looking at|based on my)\b/i,
  /(?:^|[.!]\s)(?:let me|let's|here's (?:what|why|how|my))\b/i,
  /^(?:你说得对|您说得对|是的|没错|抱歉|对不起|完成了|太好了|让我|我来|我先|现在我|现在让)/,
]
const REPLY_ENDINGS = [
  /[?？:：][*_\s]*$/,
  /(?:^|[.!:—-]\s+)(?:now,? |first,? |but )?(?:let me|let's)\b(?:[^.]|\.\S)*\.*$/i,
  /(?:让我|我来|请告诉我)[^。]*。?$/,
]
/** As in "I'll summarise the conversation." */
const ANNOUNCES_SUMMARY = /\b(?:summari[sz]e|checkpoint:|hand(?:over|off))|\bconversation\b|总结|摘要/i

/** A file's name, or a name in snake case or camel case. */
const NAME = /\b(?:[\w-]{2,80}\.[a-z]{1,5}|[A-Za-z]\w{0,40}_\w{1,80}|[A-Za-z][a-z]{1,40}[A-Z]\w{1,80})\b/g
/** Nearly all the names in a real summary occur in its session. With few names the share tells too little. */
const ON_TOPIC = { share: 1 / 4, leastNames: 10, mostNames: 60 }

const FAULTS = {
  SUMMARY_TOOL_CALL: 'the summariser called a tool',
  SUMMARY_TOO_SHORT: 'the summary is too short for the history that it replaces',
  SUMMARY_REPEATS: 'the summary mostly repeats one line',
  SUMMARY_IS_REPLY: 'the summariser replied to the conversation instead of summarising it',
  SUMMARY_OFF_TOPIC: 'the summary names files and identifiers that do not occur in the session',
  SUMMARY_NO_STRUCTURE: 'the summary lacks the headings that were asked for',
}

/** @param {string} text */
const linesOf = (text) => text.split('\n').flatMap((line) => line.trim() || [])

/** @param {string} text */
const proseOf = (text) =>
  linesOf((WHOLLY_FENCED.exec(text.trim())?.[2] ?? text).replace(CODE, (code) => (code.includes('\n') ? '```' : code)))

/**
 * A summary may name such a tag, or show a call. A call that was meant to run comes after the last section.
 * @param {string} text
 * @returns {number} where a call that was sent as text starts, or -1
 */
function callMarkupIn(text) {
  const prose = text.replace(CODE, (code) => ' '.repeat(code.length))
  const lastSection = prose.lastIndexOf('\n## ')
  const starts = [...prose.matchAll(CALL_MARKUP)].map(({ index }) => index)
  return starts.find((start) => start > lastSection && CALL_OPENING.test(text.slice(start, start + 200))) ?? -1
}

/** @param {string} text */
function mostlyRepeats(text) {
  /** @type {Map<string, number>} */
  const counts = new Map()
  const sentences = text.split(/\n|。|\.\s/).map((sentence) => sentence.trim())
  for (const sentence of sentences) counts.set(sentence, (counts.get(sentence) ?? 0) + 1)
  const length = sentences.join('').length
  return [...counts].some(([sentence, count]) => count >= REPEATS && sentence.length * count > length / 2)
}

/** It answers the user, asks them something, or announces the next step. @param {string[]} lines */
function isReply(lines) {
  const [first, last] = [lines[0] ?? '', (lines.at(-1) ?? '').slice(-300)]
  const opensAsOne = REPLY_OPENINGS.some((form) => form.test(first)) && !ANNOUNCES_SUMMARY.test(first)
  return opensAsOne || (!/^[-*•]\s/.test(last) && REPLY_ENDINGS.some((form) => form.test(last)))
}

/** @param {string} text @param {string} source all that the summariser was given */
function isOffTopic(text, source) {
  const names = [...new Set(text.match(NAME))].slice(0, ON_TOPIC.mostNames)
  const found = names.filter((name) => source.includes(name))
  return names.length >= ON_TOPIC.leastNames && found.length < names.length * ON_TOPIC.share
}

/**
 * @param {{text: string, callsTool: boolean}} answer
 * @param {{instruction: string, spanTokens: number, isCustom: boolean, source: string}} asked `instruction` is empty if
 *   it is not known, and `source` is the text that was to be summarised
 * @returns {{text: string, fault: {code: string, message: string} | null}} the summary without reasoning, records or calls, and why it is refused
 */
export function judge(answer, { instruction, spanTokens, isCustom, source }) {
  const said = withoutRecords(answer.text.replace(REASONING, '').replace(UNOPENED_REASONING, ''))
  const markup = callMarkupIn(said)
  const text = markup < 0 ? said : said.slice(0, markup).trimEnd()
  const [lines, asked] = [proseOf(text), proseOf(instruction)]
  // The headings of a user's own prompt may only be its own layout, such as "Role" and "Rules".
  const wantsSections = isCustom ? coversTheWork(asked) : instruction !== ''
  const isStructured = hasSections(lines, asked)
  const body = linesOf(text).filter((line) => !SAYS_NOTHING.test(line))
  const tokens = estimateText(body.join('\n'))
  const shortest = Math.min(SHORTEST.most, Math.max(SHORTEST.least, spanTokens / SHORTEST.spanTokensEach))
  const isWhole = isStructured || (!wantsSections && tokens >= SHORTEST.most && !isReply(lines))
  /** @type {[keyof typeof FAULTS, boolean][]} */
  const faults = [
    ['SUMMARY_TOOL_CALL', (answer.callsTool || markup >= 0) && !isWhole],
    ['SUMMARY_TOO_SHORT', tokens < shortest],
    ['SUMMARY_REPEATS', mostlyRepeats(text)],
    ['SUMMARY_IS_REPLY', !isStructured && isReply(lines)],
    ['SUMMARY_OFF_TOPIC', isOffTopic(text, `${source}\n${instruction}`)],
    ['SUMMARY_NO_STRUCTURE', !isStructured && wantsSections],
  ]
  const code = faults.find(([, applies]) => applies)?.[0]
  return { text, fault: code ? { code, message: FAULTS[code] } : null }
}

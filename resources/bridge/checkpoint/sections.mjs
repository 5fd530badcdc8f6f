// A checkpoint's sections: how each is headed, and how they are told from the text that they quote.

/** Stored checkpoints have these, so they must stay as they are. Only earlier releases wrote the last two. */
export const HEADINGS = {
  summary: 'The summary',
  state: 'Where the work stands',
  outline: 'The outline',
  lookUp: 'How to look things up',
  words: "The user's own words",
  removed: 'Removed without a summary',
}
/** How each record opens, in any release, with its preface or without. A summary may have its own section of such a name. */
const OPENINGS = {
  [HEADINGS.state]:
    /^(Records from|Notes that hold|The goal \(|(Open|The) todos \(|The plan that|Still running:|The skill "|Files written|The last commands)/,
  [HEADINGS.outline]: /^(A record of|\[ids? \d)/,
  [HEADINGS.lookUp]: /recall_earlier/,
  [HEADINGS.words]: /^(Standing notes|These are past messages|Notes that hold|Messages left out|Turn \d)/,
  [HEADINGS.removed]: /^(The conversation from here|Files touched|Commands run)/,
}
const NAMES = [...Object.values(HEADINGS), 'Notes that hold for this whole session'].join('|').replace("'", '.?')
/** Markup that can stand before a heading or a label: that of a list, a quotation, bold text or HTML. */
const MARKUP = String.raw`(?:[^\p{L}\n\r\u2028\u2029]|<\w{1,10}>){0,40}?`
const HEADING = String.raw`(?:${NAMES})(?=[^\p{L}\n]{0,12}$|[*_]{2}|[*_ ]{0,4}[:：(（<—–-])`
const LABEL = String.raw`ids?[*_ ]{1,3}\d+(?: to \d+)?[*_ ]{0,3}[|｜]`
const IMITATION = new RegExp(`^(?=${MARKUP}(?:${HEADING}|${LABEL}))`, 'gimu')

/** A text block of a checkpoint. @param {string} heading @param {string[]} parts */
export const sectionOf = (heading, ...parts) => `\n\n## ${[heading, ...parts].join('\n\n')}\n`.toWellFormed()

/** @param {string[]} texts a checkpoint's blocks @param {string} heading @returns {string} empty if it has no such block */
export const sectionIn = (texts, heading) => texts.find((text) => text.trimStart().startsWith(`## ${heading}\n`)) ?? ''

/**
 * For text that the user did not write. A fence already holds it, but a model can lose sight of a fence in a long
 * text, so a line that looks like one of our headings or labels is marked, and DSH's closing tag is spoilt.
 * @param {string} text
 */
export const disarmed = (text) => text.replace(IMITATION, '(quoted) ').replace(/<(?=\/?compacted-summary>)/gi, '‹')

/** @param {string[]} lines @param {number} index @returns {boolean | undefined} undefined if that line is no heading */
function opensRecord(lines, index) {
  const heading = /^#{1,3} (.*)/.exec(lines[index])?.[1].trim()
  if (heading === undefined) return undefined
  return Object.hasOwn(OPENINGS, heading) && OPENINGS[heading].test(lines[index + 1] || lines[index + 2])
}

/** Whether code wrote this block of a checkpoint. @param {string} text */
export const isRecord = (text) => opensRecord(text.trimStart().split('\n', 3), 0) === true

/** A summariser may copy the records of an earlier checkpoint, which are built again anyway. @param {string} text */
export function withoutRecords(text) {
  let [isInRecord, fence] = [false, '']
  const lines = text.split('\n')
  const kept = lines.filter((line, index) => {
    if (!fence) isInRecord = opensRecord(lines, index) ?? isInRecord
    if (fence && line.trimEnd() === fence) fence = ''
    else if (isInRecord && !fence) fence = /^`{3,}/.exec(line)?.[0] ?? ''
    return !isInRecord
  })
  return kept.length === lines.length ? text : kept.join('\n').trim()
}

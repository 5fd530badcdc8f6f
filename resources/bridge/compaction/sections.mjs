// Whether a text has a summary's sections: by their names, by their subjects, or in another language by their shape.

const HEADING_FORMS = [
  /^#{1,6}\s*(\S.{0,80})$/,
  /^(?:[-*]\s+|\d+[.)、]\s*)?(?:\*\*|__)([^*_]{1,60})(?:\*\*|__)/,
  /^【(.{1,40})】/,
  /^\[(.{1,60})\]$/,
  /^<([\w-]{1,40})>$/,
  /^(?:\d+[.)、]\s*)?([^\s\-*|][^.。,，:：]{0,40})[:：]/,
  /^(?:\d+[.)、]|[一二三四五六七八九十]+[、.])\s*([^.。,，]{1,40})$/,
]
const UNDER_A_HEADING = /^(?:[-*•]\s|={3,}$|-{3,}$)/
/** A longer heading is a sentence, which may name any subject in passing. */
const MOST_WORDS = 5

/** What was asked for. Every template starts with it, and a reply to the user seldom has it. */
const GOAL = /\b(?:goals?|intent|requests?|objectives?|wants|task overview)\b|目[标標的]|意[图圖]|[请請需诉訴要]求|想要/
const SUBJECTS = [
  GOAL,
  /\b(?:concepts?|technolog\w+)\b|概念|技[术術]/,
  /\b(?:files?|map)\b|文件|檔案|地[图圖]/,
  /\berrors?\b|[错錯][误誤]|报错/,
  /\b(?:done|completed|progress)\b|已完成|[进進][度展]/,
  /\b(?:pending|open|remaining|to-?do)\b|待[办辦处處完]|未完成|未[决決]/,
  /\b(?:current (?:work|state|status)|stand)\b|[当當目]前|[现現][状狀]/,
  /\bnext\b|下一步|[后後][续續]|接下[来來]/,
  /\bdecisions?\b|[决決][策定]/,
  /\b(?:context|constraints?|watch out)\b|上下文|背景|[约約]束|限制|注意/,
]
const ENOUGH = { goalFirst: 2, withGoal: 3, withoutGoal: 5, translated: 4 }
const COMMON_ENGLISH = /\b(?:the|and|with|that|this|are|not|from|now|has|have|it|for|to)\b/gi

/** @param {string} text */
const wordsOf = (text) => text.toLowerCase().match(/\p{L}+/gu) ?? []

/** @param {string[]} lines @returns {{index: number, form: number, name: string}[]} */
function headingsOf(lines) {
  return lines.flatMap((line, index) => {
    const form = HEADING_FORMS.findIndex((each) => each.test(line))
    const isPlain = /^[^-*•].{0,60}$/.test(line) && UNDER_A_HEADING.test(lines[index + 1] ?? '')
    const title = form >= 0 ? HEADING_FORMS[form].exec(line)?.[1] : isPlain && line
    const words = wordsOf((title || '').replace(/[(（].*|`.*?`/g, ''))
    return words.length > 0 ? { index, form, name: words.join(' ') } : []
  })
}

/** Each heading counts for one subject. Empty sections may have been dropped. @param {string[]} lines */
export function coversTheWork(lines) {
  const names = headingsOf(lines).flatMap(({ name }) => (name.split(' ').length <= MOST_WORDS ? name : []))
  const found = new Set(names.flatMap((name) => SUBJECTS.find((subject) => subject.test(name)) ?? []))
  if (lines[0]?.startsWith('#') && GOAL.test(lines[0].toLowerCase())) return found.size >= ENOUGH.goalFirst
  return found.size >= (found.has(GOAL) ? ENOUGH.withGoal : ENOUGH.withoutGoal)
}

/** The subjects are known in English and Chinese only. @param {string} text */
function isInAnotherLanguage(text) {
  const prose = text.replace(/`.*?`/g, '')
  if (/[\p{Script=Hiragana}\p{Script=Hangul}]/u.test(prose)) return true
  const english = prose.match(COMMON_ENGLISH)?.length ?? 0
  return !/\p{Script=Han}/u.test(prose) && english < wordsOf(prose).length / 40
}

/** @param {string[]} lines the summary's, outside code blocks @param {string[]} asked the instruction's */
export function hasSections(lines, asked) {
  if (coversTheWork(lines)) return true
  const headings = headingsOf(lines)
  const wanted = headingsOf(asked.filter((line) => line.startsWith('#'))).map(({ name }) => name)
  const named = wanted.filter((name) => headings.some((heading) => heading.name === name))
  if (named.length >= Math.max(2, wanted.length / 2)) return true
  // A translation opens with its first heading, after one line of preface at most.
  const opening = headings.filter(({ index }) => index <= 1)
  const isAlike = opening.some(({ form }) => headings.filter((each) => each.form === form).length >= ENOUGH.translated)
  return isAlike && isInAnotherLanguage(lines.join('\n'))
}

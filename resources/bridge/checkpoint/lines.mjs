// How an outline's items are written, and how those of a hand-off are read back.
import { CURRENT } from './items.mjs'
import { disarmed, HEADINGS, sectionIn } from './sections.mjs'
import { excerptOf, fenced, fits, LINE_BREAK, lineOf, tailOf } from './text.mjs'

const SUBJECT_TOKENS = 40
/** Ends that are shorter than this together say nothing. */
const LEAST_EXCERPT = 50
const THOUGHT_TOKENS = 50
/** A call that may show this much of its result also shows the reasoning that led to it. */
const THOUGHT_FROM = 150
/** A label, the rest of its line, and a fenced text if one follows. */
const WRITTEN = /^\[ids? (\d+)(?: to (\d+))? \| ([^\]\n]*)\] ?(.*)(?:\n(`{3,})\n([\s\S]*?)\n\5$)?/gm
const STATE_ENTRY = /^(.*):\n(`{3,})\n([\s\S]*?)\n\2$/gm

/** @typedef {import('./items.mjs').Item} Item */

/** @param {number} id @param {string[]} parts */
const labelOf = (id, parts) => `[id ${id} | ${parts.map((part) => part.replace(/[[\]|]/g, ' ')).join(' | ')}]`

/** @param {NonNullable<Item['thought']>} thought */
function thoughtLine({ id, text }) {
  const end = tailOf(text.trim(), THOUGHT_TOKENS)
  const line = lineOf(disarmed(end), Infinity)
  return `${labelOf(id, ['agent', 'thinking'])} ${end.length < text.trim().length ? '[…] ' : ''}${line}\n`
}

/** @param {Item} item @param {number} tokens about the most that is shown of its text, which is none for 0 */
export function writeItem({ id, label, subject, text, thought }, tokens) {
  const isShown = text.trim() !== '' && (fits(text, tokens) || tokens >= LEAST_EXCERPT)
  const excerpt = isShown ? excerptOf(text, tokens) : ''
  const body = label[0] === 'user' ? excerpt : disarmed(excerpt)
  const head = labelOf(id, label)
  if (subject === undefined) {
    if (!body) return head
    return LINE_BREAK.test(body) ? `${head}\n${fenced(body)}` : `${head} ${body}`
  }
  const before = thought && tokens >= THOUGHT_FROM ? thoughtLine(thought) : ''
  const line = `${head} ${disarmed(lineOf(subject, Math.max(SUBJECT_TOKENS, tokens / 2)))}`.trimEnd()
  return `${before}${line}${body ? `\n${fenced(body.replace(/\n+$/, ''))}` : ''}`
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => (count === 0 ? '' : `${count} ${noun}${count === 1 ? '' : 's'}`)

/** One line for neighbours that have found no room. @param {Item[]} run */
export function writeGap(run) {
  let [calls, failed, messages] = [0, 0, 0]
  for (const { rank, subject, gap } of run) {
    calls += gap?.calls ?? Number(subject !== undefined)
    failed += gap?.failed ?? Number(rank === 'failure')
    messages += gap?.messages ?? Number(subject === undefined)
  }
  const last = run[run.length - 1]
  const [firstId, lastId] = [run[0].id, last.gap?.lastId ?? last.id]
  const ids = firstId === lastId ? `id ${firstId}` : `ids ${firstId} to ${lastId}`
  const counts = [counted(messages, 'message'), counted(calls, 'call'), failed > 0 && `${failed} not done`]
  return `[${ids} | left out: ${counts.filter(Boolean).join(', ')}]`
}

/** @param {string[]} written a match of WRITTEN @returns {Item} */
function readItem([, first, last = first, parts, line, , body]) {
  const id = Number(first)
  const label = parts.split(' | ').filter((part) => part !== CURRENT)
  const [author, ending = ''] = label
  if (author.startsWith('left out: ')) {
    const [messages, calls, failed] = ['message', 'call', 'not done'].map((noun) =>
      Number(new RegExp(`(\\d+) ${noun}`).exec(author)?.[1] ?? 0),
    )
    return { id, rank: 'gap', label, text: '', gap: { messages, calls, failed, lastId: Number(last) } }
  }
  if (/^(done|failed|refused|stopped)/.test(ending))
    return { id, rank: ending === 'done' ? 'call' : 'failure', label, subject: line, text: body ?? '' }
  const rank = ['user', 'parent agent'].includes(author) ? 'words' : ending === 'thinking' ? 'notice' : 'reply'
  return { id, rank, label, text: body ?? line }
}

/**
 * The items of a hand-off's checkpoint. They are read from its text, because the source's log may be slow to open, or
 * deleted. That text stays in the new session's log, so they do not fade either.
 * @param {string[]} texts its blocks
 * @param {number} id of the hand-off's message
 * @returns {Item[]}
 */
export function readHandoff(texts, id) {
  // The new session has notes of its own, and none of the source's subagents or jobs.
  const entries = [...sectionIn(texts, HEADINGS.state).matchAll(STATE_ENTRY)]
  const state = entries.filter(([, label]) => label.startsWith('The '))
  return [
    ...[...sectionIn(texts, HEADINGS.outline).matchAll(WRITTEN)].map(readItem),
    ...state.map(
      ([, label, , text]) => /** @type {Item} */ ({ id, rank: 'outcome', label: ['at the hand-off', label], text }),
    ),
    { id, rank: 'words', label: ['the work was handed off to a new session here'], text: '' },
  ]
}

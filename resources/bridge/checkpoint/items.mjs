// Turns what a session's log tells into the items of an outline, and decides what each may show.
import { resultTextAt } from '../dsh/logged-message.mjs'
import { fits, lineOf } from './text.mjs'

/** The most that an edit and an attachment may have, in tokens, to count as short. */
const SHORT = { edit: 150, attachment: 600 }
export const CURRENT = 'the current work'

/**
 * A checkpoint's view of a log. `isKept` tells whether the tail holds a message, and `idOf` gives the id to write for a seq.
 * @typedef {{log: import('../dsh/work-log.mjs').WorkLog, isKept: (seq: number) => boolean, idOf: (seq: number) => number, isHandoff?: boolean}} View
 *
 * @typedef {'words' | 'outcome' | 'reply' | 'report' | 'failure' | 'call' | 'edit' | 'notice' | 'gap'} Rank
 * @typedef {{calls: number, failed: number, messages: number}} Counts
 *
 * @typedef {object} Item
 * @property {number} id
 * @property {Rank} rank decides how soon it gives way
 * @property {string[]} label the author or the tool, and what else is known of it
 * @property {string} text what may be shown of it
 * @property {string} [subject] only a call has one
 * @property {{id: number, text: string}} [thought] the reasoning that led to a call
 * @property {boolean} [isCurrent] it started the work that is in hand
 * @property {boolean} [isUnseen] the model has not seen it yet
 * @property {Counts & {lastId: number}} [gap] what an earlier outline had left out here
 */

/** @param {View} view @param {string} subject */
function withinFolder({ log }, subject) {
  const { cwd } = log.session.header
  const isInside = cwd && subject.startsWith(cwd) && /[\\/]/.test(subject[cwd.length] ?? '')
  return isInside ? subject.slice(cwd.length + 1) : subject
}

/** @param {import('../dsh/happenings.mjs').Call} call @returns {Pick<Item, 'rank' | 'text'>} */
function detailOf({ does, ending, text, edit, isOfAttachment }) {
  if (ending !== 'done') return { rank: 'failure', text: ending === 'failed' ? text : '' }
  if (does === 'report') return { rank: 'report', text }
  if (does === 'change') return { rank: 'edit', text: fits(edit, SHORT.edit) ? edit : '' }
  if (does !== 'read') return { rank: 'call', text }
  return isOfAttachment && fits(text, SHORT.attachment) ? { rank: 'report', text } : { rank: 'call', text: '' }
}

/** @param {View} view @param {import('../dsh/happenings.mjs').Call} call @param {boolean} isUnseen @returns {Omit<Item, 'id'> | null} */
function callItemOf(view, call, isUnseen) {
  const { id, replyId = id, name, does, ending, cause, thought } = call
  if (does === 'bookkeeping' && !isUnseen) return null
  const { removals, session } = view.log
  // A model can call a tool by any name, and that name must not pass for an author.
  const tool = /\b(user|agent)\b/i.test(name) ? `tool ${name}` : name
  const label = [lineOf(tool, 30), cause ? `${ending}, ${cause}` : ending]
  let { rank, text } = detailOf(call)
  if (isUnseen) text = call.text
  if (removals.isTrimmed(id)) {
    // A result may have been put away because the provider refuses its text, so that text must not come back.
    const copy = isUnseen ? removals.trimmedCopyOf(id) : null
    text = copy === null ? '' : resultTextAt(session, copy)
    label.push('result put away')
  } else if (isUnseen && view.isHandoff) {
    // This result may be why the provider refuses the source, and nothing could put it away in the new session.
    text = ''
    label.push('result not read yet')
  }
  const subject = withinFolder(view, call.subject)
  return { rank, label, subject, text, thought: thought ? { id: view.idOf(replyId), text: thought } : undefined }
}

/** @param {View} view @param {import('../dsh/happenings.mjs').Happening} happening @param {boolean} isUnseen @returns {Omit<Item, 'id'> | null} */
function itemOf(view, happening, isUnseen) {
  const { id, at = id, turn, text } = happening
  if (happening.kind === 'call') return callItemOf(view, happening, isUnseen)
  if (happening.kind === 'ending') return { rank: 'outcome', label: [`turn ${turn} ${text}`], text: '' }
  if (happening.kind === 'reply') return { rank: happening.isLast ? 'outcome' : 'reply', label: ['agent'], text }
  if (happening.kind === 'plan') {
    const approval = happening.isApproved ? 'a plan that the user approved' : 'a plan that the user did not approve'
    return {
      rank: 'outcome',
      label: ['agent', `${approval}${happening.isDone ? '; its todos were all completed' : ''}`],
      text,
    }
  }
  const { kind, author, remark, opens, replyId, isCopy } = happening
  if (isCopy && !isUnseen) return null
  const place = opens ? `turn ${turn}` : kind === 'words' && replyId === undefined && 'sent while the agent worked'
  const label = [lineOf(author, 30), place, remark].filter((part) => typeof part === 'string')
  const rank = kind === 'message' ? 'outcome' : kind
  const isCurrent = opens && at > view.log.finishedAt
  if (view.log.removals.isTrimmed(id)) return { rank, label: [...label, 'put away'], text: '' }
  return { rank, label, text, isCurrent }
}

/**
 * All that has happened before the tail, oldest first.
 * @param {View} view
 * @param {number} end the length of the log when the tail was chosen
 * @returns {import('../recall/slices.mjs').Work<Item[]>}
 */
export function* itemsOf(view, end) {
  const { log } = view
  /** @type {Item[]} */
  const items = []
  let tailStart = Infinity
  for (const [index, happening] of log.happenings.entries()) {
    if (index % 64 === 0) yield
    const { id, at = id, kind } = happening
    if (view.isKept(id)) tailStart = Math.min(tailStart, at)
    if (id >= end || view.isKept(id) || !log.stands(happening) || (kind === 'ending' && id > tailStart)) continue
    const isUnseen = at > log.replyId && kind !== 'ending'
    const item = itemOf(view, happening, isUnseen)
    if (item) items.push(Object.assign(item, { id: view.idOf(id), isUnseen }))
  }
  // A notice only joins a turn, unless nothing else has started it.
  const hasRequest = log.happenings.some(
    (each) => (each.at ?? each.id) > log.finishedAt && (each.kind === 'words' || each.kind === 'message') && each.opens,
  )
  for (const item of items.filter(({ isCurrent }) => isCurrent)) {
    item.isCurrent = item.rank !== 'notice' || !hasRequest
    if (item.isCurrent) item.label.push(CURRENT)
  }
  return items
}

// What can happen in a session, and what a call with its result amounts to.
import { describeCall, endingOf, objectOf } from './calls.mjs'
import { plainTextOf } from './logged-message.mjs'
import { answersOf } from './senders.mjs'

const PLAN_FEEDBACK = /^(?:Error: )?The user chose to keep planning; their feedback: /

/**
 * `id` is the seq of the message that holds a fact, and `replyId` that of the reply which made the call.
 * A message that a plugin has edited has a new id, and `at` is its first.
 * @typedef {{id: number, turn: number, replyId?: number, at?: number}} Fact
 * A message that `opens` came when the agent had no work in hand. A reply that `isLast` made no call.
 * @typedef {Fact & import('./senders.mjs').Sent & {opens?: boolean}} Said
 * @typedef {Fact & {kind: 'reply', text: string, isLast: boolean}} Reply
 * `isDone` says that the todos which followed the plan were all completed.
 * @typedef {Fact & {kind: 'plan', text: string, isApproved: boolean, isDone: boolean}} ProposedPlan
 * `text` is the result, and `thought` the reasoning of a step in which the agent said nothing.
 * @typedef {Fact & ReturnType<typeof endingOf> & {kind: 'call', name: string, does: string, subject: string, edit: string, text: string, thought: string, isOfAttachment: boolean}} Call
 * @typedef {Fact & {kind: 'ending', text: string}} Ending
 * @typedef {Said | Reply | ProposedPlan | Call | Ending} Happening
 */

/** @param {Required<Omit<Fact, 'at'>>} fact @param {string} plan @param {string} result @param {boolean} isApproved @returns {Happening[]} */
function reviewOf(fact, plan, result, isApproved) {
  /** @type {ProposedPlan} */
  const proposed = { ...fact, id: fact.replyId, kind: 'plan', text: plan, isApproved, isDone: false }
  if (!PLAN_FEEDBACK.test(result)) return [proposed]
  const text = result.replace(PLAN_FEEDBACK, '')
  return [proposed, { ...fact, kind: 'words', author: 'user', remark: 'feedback on the plan', text }]
}

/**
 * The review of a plan and the answers to a question card reach the agent as results, but they are the user's words.
 * @param {{name: string, arguments: unknown}} call
 * @param {Message & {isError?: boolean}} result
 * @param {Required<Omit<Fact, 'at'>> & {thought: string, attached: Set<string>, isInner: boolean}} place
 * @returns {Happening[]}
 */
export function happeningsOf({ name, arguments: json }, { content, isError = false }, place) {
  const { id, turn, replyId, thought, attached, isInner } = place
  const { kind: does, subject, files, edit, args } = describeCall(name, json)
  const result = plainTextOf(content)
  const { ending, cause } = endingOf(name, result, isError)
  if (name === 'exit_plan_mode' && (!isError || ending === 'refused by the user'))
    return reviewOf({ id, turn, replyId }, String(args.plan), result, !isError)
  const answers = name === 'ask_user_question' ? answersOf({ ...args, answers: objectOf(result).answers }) : null
  if (answers?.text) return [{ id, turn, replyId, ...answers }]
  const text = isInner && ending === 'done' && name !== 'skill' ? '' : result
  const isOfAttachment = attached.has(files[0])
  return [{ kind: 'call', id, turn, replyId, name, does, subject, ending, cause, edit, text, thought, isOfAttachment }]
}

// Follows a session's log for what a checkpoint tells: what was said and done, and the state of the work.
import { describeCall, endingOf, objectOf } from './calls.mjs'
import { attachmentsOf } from './live-work.mjs'
import { plainTextOf } from './logged-message.mjs'
import { Removals } from './removals.mjs'
import { answersOf, sentOf } from './senders.mjs'
import { HANDOFF_KIND } from './sources.mjs'
import { textOf } from './transcript.mjs'

const PLAN_FEEDBACK = /^(?:Error: )?The user chose to keep planning; their feedback: /
const TURN_ENDINGS = /** @type {Record<string, string>} */ ({
  aborted: 'was stopped',
  interrupted: 'was interrupted',
  error: 'ended with an error',
  'max-tokens': "ended at the model's output limit",
})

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

/** @type {WeakMap<Session, WorkLog>} */
const logs = new WeakMap()

/**
 * Reads only the events that have come since the last call, and can be paused after each.
 * @param {Context} ctx
 * @param {Session} session
 * @returns {Generator<void, WorkLog, void>}
 */
export function* readWorkLog(ctx, session) {
  const log = logs.get(session) ?? new WorkLog(ctx, session)
  logs.set(session, log)
  while (log.removals.seq < session.seq) yield log.observe(session.eventAt(log.removals.seq))
  return log
}

/** Each list is oldest first, and holds withdrawn facts too: ask `stands` about each. */
export class WorkLog {
  /** @param {Context} ctx @param {Session} session */
  constructor(ctx, session) {
    this.ctx = ctx
    this.session = session
    this.removals = new Removals()
    this.turn = 0
    /** Every request before this event has had its last reply, or its turn has ended. */
    this.finishedAt = -1
    /** The latest reply. The model has seen no message that came after it. */
    this.replyId = -1
    this.thought = ''
    /** The calls that have no result yet, with what each script among them has called. @type {Map<string, {name: string, arguments: unknown, inner: any[]}>} */
    this.calls = new Map()
    /** The paths of the files that the user has attached. @type {Set<string>} */
    this.attached = new Set()
    /** @type {Happening[]} */
    this.happenings = []
    /** `id` is the latest round's prompt. @type {{text: string, phase: string, id: number | null} | null} */
    this.goal = null
    /** A goal that the user has typed, until its first round. @type {string | null} */
    this.typedGoal = null
    /** @type {(Fact & {items: {content: string, status: string}[]})[]} */
    this.todos = []
    /** Those that the user approved. @type {ProposedPlan[]} */
    this.plans = []
    /** @type {(Fact & {name: string, text: string})[]} */
    this.skills = []
    /** The checkpoint of the session that this one was handed off from. @type {(Fact & {texts: string[]}) | null} */
    this.handoff = null
  }

  /** Whether no plugin has withdrawn it. @param {Fact} fact */
  stands({ id, replyId = id }) {
    return !this.removals.isWithdrawn(id) && !this.removals.isWithdrawn(replyId)
  }

  /** @param {SessionEvent} event */
  observe(event) {
    const { type, data, seq: id } = event
    const { previousType } = this.removals
    const replaced = this.removals.observe(event)
    const { turn, replyId } = this
    if (replaced.length > 0) {
      if (this.removals.isWithdrawn(replaced[0])) this.readEdit(event, replaced)
    } else if (type === 'turn/start') {
      Object.assign(this, { turn: data.turn, finishedAt: id })
    } else if (type === 'turn/end' || type === 'session/end-seed') {
      const text = TURN_ENDINGS[data.reason?.kind]
      if (text) this.happenings.push({ kind: 'ending', id, turn, text })
      this.finishedAt = id
      this.calls.clear()
    } else if (type === 'assistant/message') {
      this.readReply(id, data.message)
    } else if (type === 'user/message') {
      this.readMessage(event)
    } else if (type === 'tool/call') {
      this.calls.set(data.callId, { name: data.name, arguments: data.arguments, inner: [] })
    } else if (type === 'tool/ptc-dispatch') {
      this.calls.get(data.rootCallId)?.inner.push(data)
    } else if (type === 'tool/result') {
      const { callId } = data.message.source
      const call = this.calls.get(callId)
      this.calls.delete(callId)
      // A call that a script made has no message of its own, so it shares the id of the script's result.
      for (const inner of call?.inner ?? []) this.readResult(id, inner, inner, true)
      if (call) this.readResult(id, call, data.message, false)
    } else if (type === 'todo/write') {
      this.todos.push({ id: replyId, turn, items: data.todos })
      const plan = this.plans.at(-1)
      const isDone = data.todos.every((/** @type {{status: string}} */ { status }) => status === 'completed')
      if (plan && isDone && data.todos.length > 0) plan.isDone = true
    } else if (type === 'goal/change') {
      const { objective: text, phase } = data.goal ?? {}
      if (previousType === 'command/run' && text !== this.goal?.text) this.typedGoal = text
      this.goal = text ? { text, phase, id: text === this.goal?.text ? (this.goal?.id ?? null) : null } : null
    }
  }

  /** A plugin's edit of a message takes that message's place. @param {SessionEvent} event @param {number[]} replaced */
  readEdit(event, replaced) {
    const { type, data, seq: id } = event
    const place = this.happenings.findLastIndex((each) => each.id === this.removals.idOf(replaced[0]))
    const old = this.happenings[place]
    if (type === 'user/message' && data.source?.kind === 'user') {
      const sent = /** @type {Said} */ (sentOf(this.ctx, this.session, event))
      if (old?.kind === 'words') this.happenings[place] = { at: old.id, ...old, id, text: sent.text }
      else this.happenings.push({ ...sent, id, turn: this.turn })
    } else if (
      (type === 'tool/result' && old?.kind === 'call') ||
      (type === 'assistant/message' && old?.kind === 'reply')
    ) {
      this.happenings[place] = { at: old.id, ...old, id, text: plainTextOf(data.message.content) }
    }
  }

  /** @param {number} id @param {Message} message */
  readReply(id, message) {
    const text = textOf(message).trim()
    const isLast = !message.content.some(({ type }) => type === 'tool-call')
    this.replyId = id
    this.thought = text ? '' : (message.content.findLast(({ type }) => type === 'reasoning')?.text ?? '')
    if (isLast) this.finishedAt = id
    if (text) this.happenings.push({ kind: 'reply', id, turn: this.turn, text, isLast })
  }

  /** @param {SessionEvent} event */
  readMessage(event) {
    const { seq: id, data: message } = event
    const { kind, name } = message.source ?? {}
    const { turn, goal } = this
    if (kind === HANDOFF_KIND) {
      this.handoff = { id, turn, texts: message.content.map((/** @type {{text: string}} */ { text }) => text) }
      return
    }
    if (kind === 'skill-invocation') this.skills.push({ id, turn, name, text: textOf(message) })
    let sent = sentOf(this.ctx, this.session, event)
    if (kind === 'goal' && goal) {
      // A round's prompt is the goal inside many lines of DSH's own, which are the same each time.
      sent =
        this.typedGoal === goal.text
          ? { kind: 'words', author: 'user', remark: 'set as a goal', text: goal.text }
          : { kind: 'message', author: 'goal', remark: 'another round', text: goal.text }
      goal.id = id
      this.typedGoal = null
    }
    for (const { path } of attachmentsOf(this.ctx, message)) this.attached.add(path)
    if (sent?.text.trim()) this.happenings.push({ ...sent, id, turn, opens: this.replyId <= this.finishedAt })
  }

  /**
   * @param {number} id
   * @param {{name: string, arguments: unknown}} call
   * @param {Message & {isError?: boolean}} result
   * @param {boolean} isInner whether a script made the call, in which case the model did not see its result
   */
  readResult(id, { name, arguments: json }, { content, isError = false }, isInner) {
    const { kind: does, subject, files, edit, args } = describeCall(name, json)
    const text = plainTextOf(content)
    const fact = { id, turn: this.turn, replyId: this.replyId }
    const ended = endingOf(name, text, isError)
    if (name === 'exit_plan_mode' && (!isError || ended.ending === 'refused by the user')) {
      /** @type {ProposedPlan} */
      const plan = {
        ...fact,
        id: fact.replyId,
        kind: 'plan',
        text: `${args.plan}`,
        isApproved: !isError,
        isDone: false,
      }
      this.happenings.push(plan)
      if (plan.isApproved) this.plans.push(plan)
      const feedback = PLAN_FEEDBACK.test(text) && text.replace(PLAN_FEEDBACK, '')
      if (feedback)
        this.happenings.push({ ...fact, kind: 'words', author: 'user', remark: 'feedback on the plan', text: feedback })
      return
    }
    const answers = name === 'ask_user_question' ? answersOf({ ...args, answers: objectOf(text).answers }) : null
    if (answers?.text) {
      this.happenings.push({ ...fact, ...answers })
      return
    }
    if (name === 'skill' && !isError) this.skills.push({ ...fact, name: subject, text })
    const shown = isInner && ended.ending === 'done' ? '' : text
    const isOfAttachment = this.attached.has(files[0])
    this.happenings.push({
      ...fact,
      ...ended,
      kind: 'call',
      name,
      does,
      subject,
      edit,
      text: shown,
      thought: this.thought,
      isOfAttachment,
    })
    if (does !== 'bookkeeping') this.thought = ''
  }
}

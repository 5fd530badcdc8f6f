// Follows a session's log for what a checkpoint tells: what was said and done, and the state of the work.
import { happeningsOf } from './happenings.mjs'
import { attachmentsOf } from './live-work.mjs'
import { plainTextOf } from './logged-message.mjs'
import { Removals } from './removals.mjs'
import { sentOf } from './senders.mjs'
import { HANDOFF_KIND } from './sources.mjs'
import { textOf } from './transcript.mjs'

const TURN_ENDINGS = /** @type {Record<string, string>} */ ({
  aborted: 'was stopped',
  interrupted: 'was interrupted',
  error: 'ended with an error',
  'max-tokens': "ended at the model's output limit",
})

/** @typedef {import('./happenings.mjs').Fact} Fact @typedef {import('./happenings.mjs').Happening} Happening */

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
    /** Those that the user approved. @type {import('./happenings.mjs').ProposedPlan[]} */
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
      const sent = /** @type {import('./senders.mjs').Sent} */ (sentOf(this.ctx, this.session, event))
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
  readResult(id, call, result, isInner) {
    const { turn, replyId, thought, attached } = this
    for (const happening of happeningsOf(call, result, { id, turn, replyId, thought, attached, isInner })) {
      this.happenings.push(happening)
      if (happening.kind === 'plan' && happening.isApproved) this.plans.push(happening)
      if (happening.kind !== 'call') continue
      const { name, does, ending, subject, text } = happening
      if (name === 'skill' && ending === 'done') this.skills.push({ id, turn, replyId, name: subject, text })
      if (does !== 'bookkeeping') this.thought = ''
    }
  }
}

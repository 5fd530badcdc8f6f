// Follows a session's log for what a checkpoint must keep: the user's words and the state of the work.
import { attachmentsOf } from './live-work.mjs'
import { Removals } from './removals.mjs'
import { isToolCall } from './surface.mjs'
import { textOf } from './transcript.mjs'

const PLAN_APPROVED = /^Plan approved/
const PLAN_FEEDBACK = /^(?:Error: )?The user chose to keep planning; their feedback: /
const SHELLS = ['bash', 'pwsh']
const SHELL_FAILURE =
  /\[((?:Command finished with )?exit code:? (?!0\])-?\d+|killed by signal|(?:Command )?timed out)[^\]]*\]\s*$/

/**
 * `id` is the seq of the message that holds a fact, and `callId` that of the reply which made the call.
 * @typedef {{id: number, turn: number, callId?: number}} Fact
 * @typedef {Fact & {kind: 'prompt' | 'steering' | 'answer' | 'feedback' | 'goal' | 'schedule' | 'parent', text: string}} Words
 * @typedef {Fact & {path: string, isChange: boolean}} FileUse
 * @typedef {Fact & {command: string, failure: string | null}} Command
 */

/** A model can write arguments that are not JSON. @param {unknown} json @returns {Record<string, any>} */
function objectOf(json) {
  try {
    return (typeof json === 'string' ? JSON.parse(json) : json) ?? {}
  } catch {
    return {}
  }
}

/** @param {Record<string, any>} exchange @returns {string} empty if the user has not answered yet */
function answersOf({ questions, answers }) {
  if (!Array.isArray(questions) || !Array.isArray(answers)) return ''
  const pairs = answers.map(({ id, selected = [], custom }) => {
    const answer = [...selected, custom].filter(Boolean).join('; ') || '(skipped)'
    return `Question: ${questions.find((question) => question?.id === id)?.question ?? id}\nAnswer: ${answer}`
  })
  return pairs.join('\n')
}

/** @type {WeakMap<Session, WorkLog>} */
const logs = new WeakMap()

/** Reads only the events that have come since the last call. @param {Context} ctx @param {Session} session */
export function workLogOf(ctx, session) {
  const log = logs.get(session) ?? new WorkLog(ctx, session.header)
  logs.set(session, log)
  while (log.removals.seq < session.seq) log.observe(session.eventAt(log.removals.seq))
  return log
}

/** Each list is oldest first, and holds withdrawn facts too: read it through `standing`. */
export class WorkLog {
  /** @param {Context} ctx @param {{parentSession?: string}} header */
  constructor(ctx, header) {
    this.ctx = ctx
    this.parentId = header.parentSession
    this.removals = new Removals()
    this.hasWithdrawals = false
    this.turn = 0
    /** Every request before this event has had its last reply, or its turn has ended. */
    this.finishedAt = -1
    /** The turn's latest reply. @type {number | null} */
    this.replyId = null
    /** The calls that have no result yet. @type {Map<string, {name: string, arguments: unknown}>} */
    this.calls = new Map()
    /** @type {Words[]} */
    this.words = []
    /** `id` is the latest round's prompt. @type {{text: string, phase: string, id: number | null} | null} */
    this.goal = null
    /** A goal that the user has typed, until its first round. @type {string | null} */
    this.typedGoal = null
    /** @type {(Fact & {items: {content: string, status: string}[]})[]} */
    this.todos = []
    /** @type {(Fact & {text: string})[]} */
    this.plans = []
    /** @type {(Fact & {name: string, text: string})[]} */
    this.skills = []
    /** @type {FileUse[]} */
    this.files = []
    /** @type {Command[]} */
    this.commands = []
    /** @type {(Fact & {texts: string[]})[]} */
    this.checkpoints = []
  }

  /** Those that no plugin has withdrawn. @template {Fact} T @param {T[]} facts */
  standing(facts) {
    if (!this.hasWithdrawals) return facts
    return facts.filter(({ id, callId = id }) => !this.removals.isWithdrawn(id) && !this.removals.isWithdrawn(callId))
  }

  /** @param {SessionEvent} event */
  observe(event) {
    const { type, data, seq: id } = event
    const { previousType } = this.removals
    const replaced = this.removals.observe(event)
    this.hasWithdrawals ||= replaced.length > 0 && this.removals.isWithdrawn(replaced[0])
    const { turn, replyId } = this
    if (type === 'turn/start') {
      Object.assign(this, { turn: data.turn, finishedAt: id, replyId: null })
    } else if (type === 'turn/end' || type === 'session/end-seed') {
      this.finishedAt = id
      this.calls.clear()
    } else if (type === 'assistant/message' && replaced.length === 0) {
      this.replyId = id
      if (!data.message.content.some(isToolCall)) this.finishedAt = id
    } else if (type === 'user/message') {
      this.readMessage(id, data, replaced)
    } else if (type === 'tool/call') {
      this.calls.set(data.callId, data)
    } else if (type === 'tool/result') {
      const { callId } = data.message.source
      const call = this.calls.get(callId)
      this.calls.delete(callId)
      if (call) this.readResult(id, call, data.message)
    } else if (type === 'tool/ptc-dispatch') {
      // A call that a script made has no message of its own.
      this.readResult(replyId ?? id, data, data)
    } else if (type === 'todo/write') {
      this.todos.push({ id: replyId ?? id, turn, items: data.todos })
    } else if (type === 'goal/change') {
      const { objective: text, phase } = data.goal ?? {}
      if (previousType === 'command/run' && text !== this.goal?.text) this.typedGoal = text
      this.goal = text ? { text, phase, id: text === this.goal?.text ? (this.goal?.id ?? null) : null } : null
    } else if (type === 'compaction/summary') {
      const texts = data.summary.map((/** @type {{text?: string}} */ block) => block.text ?? '')
      this.checkpoints.push({ id: id + 1, turn, texts })
    }
  }

  /** @param {number} id @param {Message} message @param {number[]} replaced */
  readMessage(id, message, replaced) {
    const { kind, name, senderSessionId } = message.source ?? {}
    const { turn } = this
    /** @param {Words['kind']} as @param {string} text */
    const add = (as, text) => text.trim() && this.words.push({ id, turn, kind: as, text })
    if (kind === 'user') {
      const text = [textOf(message), ...attachmentsOf(this.ctx, message)].filter(Boolean).join('\n')
      // A plugin's edit of a message takes that message's place.
      const place = replaced.length > 0 ? this.words.findIndex((words) => replaced.includes(words.id)) : -1
      if (place >= 0) this.words[place] = { ...this.words[place], id, text }
      else add(this.replyId === null ? 'prompt' : 'steering', text)
    } else if (kind === 'user-question-reply') {
      add('answer', answersOf(objectOf(textOf(message))))
    } else if (kind === 'schedule') {
      // Each reminder has its own time in it, so repeats of one would fill the room.
      this.words = this.words.filter((words) => words.kind !== 'schedule')
      add('schedule', textOf(message))
    } else if (kind === 'agent-message' && senderSessionId === this.parentId) {
      add('parent', textOf(message))
    } else if (kind === 'skill-invocation') {
      this.skills.push({ id, turn, name, text: textOf(message) })
    } else if (kind === 'goal' && this.goal) {
      this.goal.id = id
      if (this.typedGoal === this.goal.text) add('goal', this.goal.text)
      this.typedGoal = null
    }
  }

  /** @param {number} id @param {{name: string, arguments: unknown}} call @param {Message & {isError?: boolean}} result */
  readResult(id, { name, arguments: json }, result) {
    const args = objectOf(json)
    const text = textOf(result)
    const fact = { id, turn: this.turn, callId: this.replyId ?? id }
    const path = args.file_path ?? args.path
    if (SHELLS.includes(name) && typeof args.command === 'string') {
      const failure = SHELL_FAILURE.exec(text.slice(-200))?.[1] ?? (result.isError ? 'error' : null)
      this.commands.push({ ...fact, command: args.command, failure })
    } else if (name === 'exit_plan_mode' && PLAN_FEEDBACK.test(text)) {
      this.words.push({ ...fact, kind: 'feedback', text: text.replace(PLAN_FEEDBACK, '') })
    } else if (result.isError) {
      return
    } else if (name === 'exit_plan_mode' && PLAN_APPROVED.test(text)) {
      this.plans.push({ id: fact.callId, turn: fact.turn, text: String(args.plan) })
    } else if (name === 'ask_user_question') {
      const answers = answersOf({ questions: args.questions, answers: objectOf(text).answers })
      if (answers) this.words.push({ ...fact, kind: 'answer', text: answers })
    } else if (name === 'skill') {
      this.skills.push({ ...fact, name: String(args.name), text })
    } else if (typeof path === 'string') {
      const isChange = ['write', 'edit'].includes(name) || (name === 'str_replace_editor' && args.command !== 'view')
      this.files.push({ ...fact, path, isChange })
    }
  }
}

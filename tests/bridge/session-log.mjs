// A session's log, with events in the shapes that tests/dsh/test_working_state.py gets from DSH.
import { writeCheckpoint } from '../../resources/bridge/checkpoint/checkpoint.mjs'

export const blocks = (...texts) => texts.map((text) => ({ type: 'text', text }))

/** Each method that adds a message returns its seq. */
export class SessionLog {
  events = []
  header = { cwd: '/shop' }
  surface = { nodes: [] }
  turn = 0

  get seq() {
    return this.events.length
  }

  eventAt(seq) {
    return this.events[seq]
  }

  add(type, data, surfaceOp) {
    const { seq } = this
    const { nodes } = this.surface
    if (surfaceOp === 'append') nodes.push(seq)
    if (surfaceOp?.op === 'replace') {
      const first = nodes.indexOf(surfaceOp.startSeq)
      nodes.splice(first, nodes.indexOf(surfaceOp.endSeq) - first + 1, seq)
    }
    this.events.push({ type, data, surfaceOp, seq, time: 0 })
    return seq
  }

  message(text, source = { kind: 'user' }) {
    return this.add('user/message', { source, content: blocks(text) }, 'append')
  }

  startTurn() {
    this.turn += 1
    this.add('turn/start', { turn: this.turn })
  }

  prompt(text, source) {
    this.startTurn()
    return this.message(text, source)
  }

  /** The last reply of a turn. */
  reply(text) {
    const seq = this.add('assistant/message', { message: { content: blocks(text) } }, 'append')
    this.add('turn/end', { reason: { kind: 'completed' } })
    return seq
  }

  /** `before` are the reply's other blocks, and `during` adds the events that the tool logs. */
  call(name, args, result = '', { isError = false, before = [], during } = {}) {
    const callId = `call-${this.seq}`
    const json = typeof args === 'string' ? args : JSON.stringify(args)
    const content = [...before, { type: 'tool-call', id: callId, name, arguments: json }]
    this.add('assistant/message', { message: { content } }, 'append')
    this.add('tool/call', { callId, name, arguments: json })
    during?.(callId)
    return this.add('tool/result', { message: { source: { callId }, content: blocks(result), isError } }, 'append')
  }

  todos(...items) {
    const todos = items.map(([status, content]) => ({ status, content }))
    this.call('todo_write', { todos }, 'Updated', { during: () => this.add('todo/write', { todos }) })
  }

  /** Puts a shorter text in a result's place. */
  trim(seq, kept) {
    this.add('compaction/prune', {})
    const message = { ...this.events[seq].data.message, content: blocks(kept) }
    return this.add('tool/result', { message }, { op: 'replace', startSeq: seq, endSeq: seq })
  }

  /** As another plugin does. */
  withdraw(seq, text = 'Withdrawn.', kind = 'plugin') {
    const message = { source: { kind }, content: blocks(text) }
    return this.add('user/message', message, { op: 'replace', startSeq: seq, endSeq: seq })
  }

  /** Replaces the whole context with these blocks, in DSH's frame. */
  commit(...texts) {
    const { nodes } = this.surface
    this.add('compaction/summary', { summary: blocks(...texts) })
    const content = blocks('A checkpoint.\n\n<compacted-summary>', ...texts, '</compacted-summary>')
    const span = { op: 'replace', startSeq: nodes[0], endSeq: nodes.at(-1) }
    return this.add('user/message', { source: { kind: 'compact-checkpoint' }, content }, span)
  }

  /** The blocks of a checkpoint. */
  write({ setting = 20_000, notes = '', ...order } = {}) {
    const ctx = { get: (name) => (name === 'agents' ? { list: () => [] } : undefined) }
    const usual = { kept: [], summary: null, base: 200_000, most: 1e6, canRecall: false }
    return writeCheckpoint({ ctx, agent: { ctx, session: this }, plan: planOf(setting, notes), ...usual, ...order })
  }

  async text(order) {
    return (await this.write(order)).join('')
  }
}

export const planOf = (setting, notes) => ({
  notes,
  capacity: { window: 1e6, reserve: 0 },
  policy: { summary: { keep_user_tokens: setting } },
})

/** The lines that are outside every fence. */
export const unquoted = (text) => text.replace(/^(`{3,})\n[\s\S]*?\n\1$/gm, '').split('\n')

import assert from 'node:assert/strict'
import test from 'node:test'
import { digestOf, recordsOf, withoutRecords } from '../../resources/bridge/checkpoint/checkpoint.mjs'
import { holdsNotes } from '../../resources/bridge/checkpoint/notes.mjs'
import { estimateText, sum } from '../../resources/bridge/tokens.mjs'
import { seeded } from './seeded.mjs'

const PARTS = [
  'word ',
  '压缩',
  '😀',
  '\ud83d',
  '\n',
  '```',
  '$&',
  '</compacted-summary>',
  "\n## The user's own words\n",
]
const randomText = (between, most) =>
  Array.from({ length: between(1, most) }, () => PARTS[between(0, PARTS.length - 1)]).join('')
const blocks = (...texts) => texts.map((text) => ({ type: 'text', text }))
const sizeOf = (texts) => sum(texts.map(estimateText))

/** Events in the shapes that tests/dsh/test_working_state.py gets from DSH. */
class Log {
  events = []
  header = {}
  turn = 0
  get seq() {
    return this.events.length
  }
  eventAt = (seq) => this.events[seq]
  add = (type, data, surfaceOp) => this.events.push({ type, data, surfaceOp, seq: this.seq }) - 1

  prompt(text, kind = 'user') {
    this.turn += 1
    this.add('turn/start', { turn: this.turn })
    return this.add('user/message', { source: { kind }, content: blocks(text) }, 'append')
  }

  call(name, args, result = '') {
    this.add('assistant/message', { message: { content: [{ type: 'tool-call' }] } }, 'append')
    this.add('tool/call', { callId: 'call', name, arguments: typeof args === 'string' ? args : JSON.stringify(args) })
    return this.add('tool/result', { message: { source: { callId: 'call' }, content: blocks(result) } }, 'append')
  }

  checkpoint(seq, ...texts) {
    this.add('compaction/summary', { summary: blocks(...texts) })
    const message = { source: { kind: 'compact-checkpoint' }, content: blocks('Preamble', ...texts) }
    return this.add('user/message', message, { op: 'replace', startSeq: seq, endSeq: seq })
  }

  span({ room = 100_000, setting = 20_000, notes = '', tail = [], canRecall = false } = {}) {
    const ctx = { get: (name) => (name === 'agents' ? { list: () => [] } : undefined) }
    const plan = { notes, limits: null, policy: { summary: { keep_user_tokens: setting } } }
    const surface = { nodes: [{ tokens: 1e6 }, ...tail.map((seq) => ({ seq }))] }
    return { ctx, agent: { ctx, session: this }, plan, surface, cut: 1, room, canRecall }
  }
}

test('records and digests stay within their room, and can be told from the summary', () => {
  const between = seeded(11)
  const text = () => randomText(between, 10 ** between(1, 3))
  for (let round = 0; round < 150; round += 1) {
    const log = new Log()
    log.checkpoint(log.prompt('Hello.', 'other'), 'Earlier. '.repeat(between(1, 5_000)))
    const count = between(2, 40)
    for (let number = 0; number < count; number += 1) {
      log.prompt(`<${number}>${text()}`)
      log.call('skill', { name: `skill-${between(0, 4)}` }, text())
      log.call('bash', { command: text() }, '[exit code: 1]')
      log.call('write', { file_path: `src/${number}.py` })
      log.call('exit_plan_mode', { plan: text() }, 'Plan approved')
      log.add('todo/write', { todos: [{ content: text(), status: 'pending' }] })
    }
    const [room, setting] = [between(1, 9) * 10 ** between(2, 4), between(1_000, 20_000)]
    const notes = between(0, 1) ? `Note ${text()}` : ''
    const span = log.span({ room, setting, notes, canRecall: between(0, 1) === 1 })
    const [records, digest] = [recordsOf(span), digestOf(span)]
    assert.ok(sizeOf(records) <= room && sizeOf(digest) <= room, `round ${round}`)
    assert.ok([...records, ...digest].every((block) => block.trim() && block.isWellFormed()))
    assert.equal(withoutRecords(`Summary.${records.join('')}`), 'Summary.')
    assert.doesNotMatch(withoutRecords(digest.join('')), /^## /m)
    if (!notes) assert.ok(sizeOf(records) <= setting + 250)
    if (room < 4_000) continue
    for (const number of [0, count - 1]) assert.equal(records.join('').split(`<${number}>`).length, 2)
    assert.ok(digest[0].startsWith('Earlier.'))
    const seq = log.checkpoint(3, 'Summary.', ...records)
    assert.deepEqual([holdsNotes(log, [seq], notes), holdsNotes(log, [seq], `${notes}!`)], [true, false])
  }
})

test('what is shortened or left out keeps its id, and a long paste pushes nothing out', () => {
  const log = new Log()
  const ids = Array.from({ length: 8 }, (_, number) => log.prompt(`Remark ${number}. ${'word '.repeat(2_000)}`))
  const skill = log.call('skill', { name: 'deploy' }, 'Tag the release first.')
  const paste = log.prompt(`Head. ${'x'.repeat(5e6)} Why?`)
  const roomy = recordsOf(log.span({ setting: 3_000 })).join('')
  for (const id of [...ids, paste]) assert.ok(roomy.includes(`it has id ${id} `))
  assert.ok(['Tag the release first.', 'Head.', 'Why?'].every((part) => roomy.includes(part)))
  assert.match(
    recordsOf(log.span({ setting: 620 })).join(''),
    new RegExp(`room: 4 \\(id ${ids.slice(1, 5).join(', ')}\\)`),
  )
  assert.ok(
    !recordsOf(log.span({ tail: [skill, paste] }))
      .join('')
      .match(/deploy|Head/),
  )
})

test('a message that the tail repeats is not in the records', () => {
  const log = new Log()
  const last = ['Use Postgres', 'Use SQLite instead', 'Use Postgres'].map((text) => log.prompt(text)).at(-1)
  assert.deepEqual(recordsOf(log.span({ tail: [last] }))[0].match(/Use \w+/g), ['Use SQLite'])
})

test('recall is named only where the agent has it, whatever the room for words', () => {
  const log = new Log()
  log.prompt('Hello.')
  for (const write of [recordsOf, digestOf])
    for (const setting of [0, 1_000])
      for (const canRecall of [true, false])
        assert.equal(write(log.span({ setting, canRecall })).at(-1)?.includes('recall_earlier') ?? false, canRecall)
})

test('a late answer is kept, and calls with broken arguments are passed over', () => {
  const log = new Log()
  const [questions, answers] = [
    [{ id: 'a', question: 'Where?' }],
    [{ id: 'a', selected: ['EU', 'US'], custom: 'later' }],
  ]
  log.call('ask_user_question', { questions }, '{"pending":true}')
  log.prompt(JSON.stringify({ questions, answers }), 'user-question-reply')
  for (const name of ['bash', 'write', 'ask_user_question'])
    for (const json of ['{"file_path": ', 'null', '7', '{"command": [], "file_path": {}}']) log.call(name, json)
  const records = recordsOf(log.span())
  assert.equal(records.length, 1)
  assert.deepEqual(records[0].match(/Question.*\n.*/g), ['Question: Where?\nAnswer: EU; US; later'])
})

test('a failed command is listed until it passes', () => {
  const log = new Log()
  log.call('bash', { command: 'make' }, 'No rule\n[exit code: 2]')
  const ids = [
    log.call('pwsh', { command: 'pytest' }, '1 failed\n[exit code: 1]'),
    log.call('bash', { command: 'serve' }, '[timed out after 10ms]\n[killed by signal: SIGTERM]'),
  ]
  log.call('bash', { command: 'make' }, '[Command finished with exit code 0]')
  log.call('bash', { command: 'cat log' }, '[exit code: 1] was printed')
  const listed = `pytest  [exit code: 1; id ${ids[0]}]\nserve  [killed by signal; id ${ids[1]}]`
  assert.equal(recordsOf(log.span())[0].split('```')[1].trim(), listed)
})

test('a checkpoint of commit 7ae9dbf gives its summary and its notes', () => {
  const log = new Log()
  const seq = log.checkpoint(
    log.prompt('Hello.'),
    '## Goal\n- Export.\n\n## Removed without a summary\n\nThe conversation from here on was removed.\n\nCommands run:\n```\n# old\nls\n```',
    "\n\n## The user's own words\n\nThese are past messages and standing notes, copied exactly.\n\nNotes that hold for this whole session:\n```\nFridays.\n```\n\nThe latest request, which was being worked on:\n```\nHello.\n```\n",
  )
  assert.deepEqual([holdsNotes(log, [seq], 'Fridays.'), holdsNotes(log, [seq], '')], [true, false])
  assert.equal(digestOf(log.span())[0], '## Goal\n- Export.')

  log.add('user/message', { source: { kind: 'other' }, content: [] }, { op: 'replace', startSeq: seq, endSeq: seq })
  assert.doesNotMatch(digestOf(log.span()).join(''), /Export|Hello/)
})

test('a request that has had its last reply is not current, though steering keeps its turn open', () => {
  const log = new Log()
  log.prompt('Drop the staging tables')
  log.call('read', { file_path: 'schema.sql' })
  assert.match(recordsOf(log.span()).join(''), /being worked on/)
  log.add('assistant/message', { message: { content: blocks('They are dropped.') } }, 'append')
  log.add('user/message', { source: { kind: 'user' }, content: blocks('Now port the parser') }, 'append')
  log.call('read', { file_path: 'parser.py' })
  assert.doesNotMatch(recordsOf(log.span()).join(''), /being worked on/)
})

test('a goal whose message another plugin has withdrawn stays away', () => {
  const log = new Log()
  log.add('goal/change', { goal: { objective: 'Use the key hunter2', phase: 'paused' } })
  const seq = log.prompt('Round 1: Use the key hunter2', 'goal')
  assert.match(recordsOf(log.span()).join(''), /hunter2/)
  const notice = { source: { kind: 'plugin' }, content: blocks('Withdrawn.') }
  log.add('user/message', notice, { op: 'replace', startSeq: seq, endSeq: seq })
  assert.doesNotMatch(recordsOf(log.span()).join(''), /hunter2/)
})

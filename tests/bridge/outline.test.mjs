import assert from 'node:assert/strict'
import test from 'node:test'
import { blocks, SessionLog, unquoted } from './session-log.mjs'

const has = (text, part) => assert.ok(text.includes(part), `${part}\nis not in\n${text.slice(-3000)}`)
const sentences = (word, count) =>
  Array.from({ length: count }, (_, number) => `The ${word} ${number} holds.`).join(' ')

/** Turns of five commands, each with a long output and a long last reply. */
function work(log, turns) {
  for (let turn = 0; turn < turns; turn += 1) {
    log.prompt(
      `Order ${turn}: carry on with the export, and keep the columns as they are in the nightly batch. ${'And so on. '.repeat(8)}`,
    )
    for (let step = 0; step < 5; step += 1)
      log.call('bash', { command: `make step-${turn}-${step}` }, `output-${turn}-${step}\n${'a line\n'.repeat(300)}`)
    log.reply(`Reply ${turn}. ${sentences('finding', 40)} middle-${turn}. ${sentences('reason', 40)}`)
  }
}

test('every answer stands beside its question, however little room there is', async () => {
  const log = new SessionLog()
  log.prompt('Tidy the database.')
  const exchanges = [
    ['Drop the cache?', 'yes'],
    ['Drop the users?', 'no'],
    ['Drop the orders?', 'no'],
    ['Push it?', 'yes'],
  ]
  for (const [question, answer] of exchanges) {
    for (let step = 0; step < 30; step += 1) log.call('read', { file_path: `table-${step}.sql` })
    log.reply(`${sentences('finding', 200)}\n${question}`)
    log.prompt(answer)
  }
  log.reply('Done.')
  for (const base of [10_000, 200_000]) {
    const pairs = [
      ...(await log.text({ base })).matchAll(/(?:^| )([A-Z][a-z ]+\?)\n```\n\[id \d+ \| user \| turn \d+\] (\w+)/gm),
    ]
    assert.deepEqual(
      pairs.map((pair) => pair.slice(1)),
      exchanges,
    )
  }
})

test('an answer keeps its question though calls, a job and other replies came between them', async () => {
  const log = new SessionLog()
  log.prompt('Tidy the database.')
  log.call('bash', { command: 'git status' }, 'clean', { before: blocks('May I push it?') })
  log.add('turn/end', { reason: { kind: 'aborted' } })
  log.prompt('yes')
  log.reply('要删除订单表吗？')
  log.prompt('The build has finished.', { kind: 'tool-jobs' })
  log.reply('The build is green.')
  log.prompt('不')
  log.reply('Kept.')
  log.prompt('Now port the parser, and keep going until it is done.')
  for (let step = 0; step < 300; step += 1)
    log.call('read', { file_path: `${step}.py` }, '', { before: blocks('Next.') })
  const said = (await log.text({ base: 10_000 })).match(/(?<=\| (agent|user).*\] ).*/g)
  assert.deepEqual(said.slice(1, 6), ['May I push it?', 'yes', '要删除订单表吗？', 'The build is green.', '不'])
})

test('whatever started the open turn is the current work, with its sender, and goes last', async () => {
  const senders = [
    [{ kind: 'user' }, 'user'],
    [{ kind: 'agent-message', senderSessionId: 'session-7' }, 'another agent, session-7'],
    [{ kind: 'subagent-settled', senderSessionId: 'session-8' }, 'subagent session-8'],
    [{ kind: 'schedule' }, 'schedule'],
    [{ kind: 'tool-jobs' }, 'job'],
    [{ kind: 'some-plugin' }, 'harness (some-plugin)'],
  ]
  for (const [source, author] of senders) {
    const log = new SessionLog()
    work(log, 20)
    const id = log.prompt('Port the parser.', source)
    log.message('It is Tuesday.', { kind: 'runtime-context' })
    for (let step = 0; step < 50; step += 1) log.call('read', { file_path: `${step}.py` })
    const summary = { text: sentences('summary', 500), upTo: 1 }
    for (const most of [500, 1e6]) {
      const lines = unquoted(await log.text({ most, summary, setting: 0 }))
      const current = lines.filter((line) => line.includes('| the current work]'))
      assert.deepEqual(current, [`[id ${id} | ${author} | turn 21 | the current work] Port the parser.`])
    }
  }
})

test('a request that has had its last reply is not current, but one that follows it in the same turn is', async () => {
  const log = new SessionLog()
  log.prompt('Drop the staging tables')
  log.add('assistant/message', { message: { content: blocks('They are dropped.') } }, 'append')
  log.message('The model is now another.', { kind: 'model-selection' })
  log.message('Now port the parser')
  log.call('read', { file_path: 'parser.py' })
  assert.deepEqual((await log.text()).match(/(?<=current work\] ).*/g), ['Now port the parser'])
  log.add('turn/end', { reason: { kind: 'aborted' } })
  assert.doesNotMatch(await log.text(), /current work\]/)
  has(await log.text(), '| turn 1 was stopped]')
})

test("a subagent's task is its parent's, in the form of every version", async () => {
  for (const source of [{ kind: 'user' }, { kind: 'agent-message', senderSessionId: 'parent' }]) {
    const log = new SessionLog()
    log.header = { origin: 'subagent', parentSession: 'parent' }
    log.prompt('Count the invoices.', source)
    has(await log.text(), '| parent agent | turn 1 | the current work] Count the invoices.')
  }
})

test('a plan is in force until its todos are completed, and then keeps that outcome', async () => {
  const log = new SessionLog()
  log.prompt('Plan it.')
  log.call('exit_plan_mode', { plan: '# Move the export' }, 'Plan approved')
  log.todos(['completed', 'Page'], ['in_progress', 'Route'], ['pending', 'Delete'])
  const open = await log.text()
  assert.equal(open.split('# Move the export').length, 2)
  assert.match(
    open,
    /The plan that the user approved.*\n```\n# Move the export[\s\S]*1 of 3 completed.*\n```\n\[completed\] Page/,
  )
  log.todos(['completed', 'Page'], ['completed', 'Route'], ['completed', 'Delete'])
  has(await log.text(), '3 of 3 completed')
  log.todos(['pending', 'Something else'])
  log.reply('Done.')
  const done = await log.text()
  has(done, 'approved; its todos were all completed] # Move the export')
  assert.doesNotMatch(done, /The plan that|todo_write/)
})

test('a call has one line with its subject and its ending, and only some show their result', async () => {
  const log = new SessionLog()
  log.prompt('Go.')
  const error = { isError: true }
  const patch = '*** Begin Patch\n*** Update File: a.py\n-x\n+y\n*** Add File: b.py\n+z\n*** End Patch'
  const expected = [
    [log.call('read', { file_path: '/shop/src/a.py' }, 'the contents'), 'read | done] src/a.py'],
    [log.call('write', { file_path: '/shopping/b.py', content: 'the contents' }, 'ok'), 'write | done] /shopping/b.py'],
    [log.call('edit', { file_path: 'c.py', new_string: 'limit = 9' }, 'ok'), 'edit | done] c.py\n```\nlimit = 9\n```'],
    [log.call('edit', { file_path: 'd.py', new_string: 'long '.repeat(200) }, 'ok'), 'edit | done] d.py'],
    [log.call('apply_patch', { input: patch }, 'ok'), `apply_patch | done] a.py, b.py\n\`\`\`\n${patch}\n\`\`\``],
    [log.call('bash', { command: 'sed -i s/a/b/ e.py\nls' }), 'bash | done] sed -i s/a/b/ e.py ⏎ ls'],
    [log.call('grep', { pattern: 'limit', path: 'src' }, 'c.py:1'), 'grep | done] limit in src\n```\nc.py:1\n```'],
    [
      log.call('pwsh', { command: 'make' }, 'No rule\n[exit code: 2]'),
      'pwsh | failed, exit code 2] make\n```\nNo rule\n[exit code: 2]\n```',
    ],
    [
      log.call('read', { file_path: 'f.py' }, 'Error: no such file', error),
      'read | failed] f.py\n```\nError: no such file\n```',
    ],
    [
      log.call('bash', { command: 'rm -r data' }, 'Error: the user rejected tool "bash"', error),
      'bash | refused by the user] rm -r data',
    ],
    [log.call('bash', { command: 'serve' }, 'Error: tool call aborted', error), 'bash | stopped] serve'],
    [
      log.call('bash', { command: 'cat log' }, 'the user rejected it'),
      'bash | done] cat log\n```\nthe user rejected it\n```',
    ],
    [
      log.call('subagent', { description: 'Count' }, 'There are 12.'),
      'subagent | done] Count\n```\nThere are 12.\n```',
    ],
  ]
  log.call('recall_earlier', { query: 'limit' }, 'An old hit.')
  const last = log.reply('Done.')
  const lines = expected.map(([id, line]) => `[id ${id} | ${line}`)
  has(await log.text(), `] Go.\n${lines.join('\n')}\n[id ${last} | agent] Done.`)
})

test("a script's calls have lines too, and a silent step shows the end of its reasoning", async () => {
  const log = new SessionLog()
  log.prompt('Go.')
  const inner = { name: 'write', arguments: { file_path: 'a.py' }, content: blocks('ok'), isError: false }
  const before = [{ type: 'reasoning', text: `${sentences('doubt', 50)} So the cache is at fault.` }]
  const during = (rootCallId) => log.add('tool/ptc-dispatch', { ...inner, rootCallId })
  const id = log.call('run_code', { description: 'Mend it' }, 'mended', { before, during })
  log.call('read', { file_path: 'b.py' }, '', { before: [{ type: 'reasoning', text: 'Unsaid.' }, ...blocks('Said.')] })
  log.reply('Done.')
  const text = await log.text()
  assert.match(text, /\| agent \| thinking\] \[…\] The doubt \d+ holds\..* So the cache is at fault\.\n/)
  has(text, `[id ${id} | write | done] a.py\n[id ${id} | run_code | done] Mend it`)
  assert.doesNotMatch(text, /Unsaid|doubt 0 /)
})

test('a late answer is kept, and broken arguments do no harm', async () => {
  const log = new SessionLog()
  const [questions, answers] = [
    [{ id: 'a', question: 'Where?' }],
    [{ id: 'a', selected: ['EU', 'US'], custom: 'later' }],
  ]
  log.call('ask_user_question', { questions }, '{"pending":true}')
  log.prompt(JSON.stringify({ questions, answers }), { kind: 'user-question-reply' })
  for (const name of ['bash', 'write', 'ask_user_question', 'apply_patch', 'exit_plan_mode', 'skill'])
    for (const json of ['{"file_path": ', 'null', '7', '"text"', '{"command": [], "file_path": {}}'])
      log.call(name, json)
  assert.deepEqual((await log.text()).match(/Question.*\n.*/g), ['Question: Where?\nAnswer: EU; US; later'])
})

test("with age go results, then the middles of replies, then calls, and the user's words last", async () => {
  const log = new SessionLog()
  work(log, 100)
  const text = await log.text({ base: 130_000 })
  const oldest = (pattern) => Number(pattern.exec(text)[1])
  const [result, middle, call, order] = [/output-(\d+)/, /middle-(\d+)/, /make step-(\d+)/, /Order (\d+)/].map(
    (pattern) => (pattern.test(text) ? oldest(pattern) : 100),
  )
  assert.ok(result >= middle && middle > call && call > order, `${[result, middle, call, order]}`)
  assert.equal(text.match(/Order \d+/g).length, 100)
  assert.match(text, /^\[ids \d+ to \d+ \| left out: (1 message, )?5 calls\]$/m)
  for (const [, before, after] of text.matchAll(/(.*)\n\[… \d+ characters left out …\]\n(.*)/g))
    assert.match(`${before}|${after}`, /(holds\.|a line)\|(The |a line)/)
})

test('a long paste keeps its ends and pushes nothing out', async () => {
  const log = new SessionLog()
  work(log, 3)
  const id = log.prompt(`Head. ${'x'.repeat(5e6)} Why?`)
  log.reply('Because.')
  const text = await log.text({ base: 60_000 })
  assert.match(text, RegExp(`\\[id ${id} \\| user \\| turn 4\\]\n\`\`\`\nHead[^]*left out[^]*Why\\?\n`))
  assert.equal(text.match(/make step/g).length, 15)
})

test('what the model has not seen is whole as far as the limit allows, and the tail is not repeated', async () => {
  const log = new SessionLog()
  log.prompt('Read it.')
  const body = sentences('row', 4000)
  const id = log.call('read', { file_path: 'big.txt' }, body)
  has(await log.text({ base: 20_000 }), `[id ${id} | read | done] big.txt\n\`\`\`\n${body}\n`)
  assert.match(
    await log.text({ most: 2000 }),
    /big\.txt\n```\nThe row 0 .*\n\[… \d+ characters left out …\]\n.*3999 holds/,
  )
  assert.doesNotMatch(await log.text({ kept: [id - 2, id] }), /big\.txt/)
  assert.doesNotMatch(await log.text({ kept: [id - 2, log.trim(id, 'Short.')] }), /big\.txt/)
})

test('a result that was put away shows no text, seen or not', async () => {
  const log = new SessionLog()
  log.prompt('Go.')
  const ids = [
    log.call('bash', { command: 'curl news' }, 'forbidden\n[exit code: 1]'),
    log.call('skill', { name: 'news' }, 'forbidden'),
    log.call('subagent', { description: 'Read the news' }, 'forbidden'),
  ]
  log.message('The user has put this back: forbidden', { kind: 'compact-tray-recall' })
  ids.push(log.call('read', { file_path: 'news.txt' }, 'forbidden'))
  for (const id of ids) log.trim(id, '[Put away]')
  const text = await log.text()
  assert.doesNotMatch(text, /forbidden/)
  has(text, `[id ${ids[0]} | bash | failed, exit code 1 | result put away] curl news`)
})

test('what a plugin has withdrawn never comes back, and its edit takes the place of a message', async () => {
  const log = new SessionLog()
  log.add('goal/change', { goal: { objective: 'Use the key hunter2', phase: 'paused' } })
  const round = log.prompt('Round 1: Use the key hunter2', { kind: 'goal' })
  const [result, kept] = [
    log.call('bash', { command: 'env' }, 'KEY=hunter2'),
    log.call('bash', { command: 'login hunter2' }),
  ]
  const [reply, prompt] = [log.reply('It is hunter2.'), log.prompt('Log in with hunter2.')]
  log.reply('Done.')
  assert.equal((await log.text()).match(/hunter2/g).length, 6)
  for (const seq of [round, result, kept - 2, reply]) log.withdraw(seq)
  log.withdraw(prompt, 'Log in with the key.', 'user')
  const text = await log.text()
  assert.doesNotMatch(text, /hunter2/)
  assert.match(text, /\| user \| turn 2\] Log in with the key\.\n.*Done/)

  const checkpoint = log.commit(text)
  log.withdraw(checkpoint)
  assert.doesNotMatch(await log.text(), /Log in/)
})

// Stands for a user at DSH's question cards, and for plugins that withdraw a message or run a job.
// `/answer JSON` readies the answer to the next card. `/withdraw TEXT` takes back the message that holds TEXT.
// `/job LABEL` starts a job that runs until it is cancelled. `/relay TEXT` starts a turn as another agent does.
// A command that has "rm -r" in it needs approval, and the user rejects it.
import { randomUUID } from 'node:crypto'

export const inject = ['commands']

export function apply(ctx) {
  const answers = []
  ctx.on(
    'user-questions/request',
    async ({ questions }) => ({ answers: questions.map(({ id }) => ({ id, selected: [], ...answers.shift() })) }),
    { global: true, prepend: true },
  )
  const ask = async (call, next) => (call.arguments.command?.includes('rm -r') ? { kind: 'ask' } : next())
  ctx.on('tools/pre-execute', ask, { global: true, prepend: true })
  ctx.on('approval/request', async () => 'rejected', { global: true, prepend: true })
  const commands = {
    relay(text, agent) {
      const source = { kind: 'agent-message', form: 'relay', senderSessionId: 'session-colleague' }
      agent.followup({ role: 'user', id: randomUUID(), source, content: [{ type: 'text', text }] })
    },
    answer: (json) => answers.push(JSON.parse(json)),
    job(label, { id }) {
      const { promise: done, resolve } = Promise.withResolvers()
      const run = () => ({ done, cancel: () => resolve({ status: 'killed' }) })
      ctx.get('jobs').start({ kind: 'watch', label, owner: id, run })
    },
    withdraw(text, { session }) {
      const seq = session.surface.nodes.find((each) => session.eventAt(each).data.content?.[0]?.text?.includes(text))
      const content = [{ type: 'text', text: 'A message was withdrawn.' }]
      session.append(
        'user/message',
        { role: 'user', id: randomUUID(), source: { kind: 'test-withdrawal' }, content },
        { surfaceOp: { op: 'replace', startSeq: seq, endSeq: seq }, sourceEventSeqs: [seq] },
      )
    },
  }
  for (const [name, run] of Object.entries(commands)) {
    const handler = ({ rawInput, agent }) => {
      run(rawInput.trim(), agent)
      return { kind: 'success', text: 'Done' }
    }
    ctx.commands.register({ name, description: name, input: { hint: 'text' }, handler })
  }
}

// Stands for a user at DSH's question cards, and for plugins that withdraw a message or run a job.
// `/answer JSON` readies the answer to the next card. `/withdraw TEXT` takes back the message that holds TEXT.
// `/job LABEL` starts a job that runs until it is cancelled.
import { randomUUID } from 'node:crypto'

export const inject = ['commands']

export function apply(ctx) {
  const answers = []
  ctx.on(
    'user-questions/request',
    async ({ questions }) => ({ answers: questions.map(({ id }) => ({ id, selected: [], ...answers.shift() })) }),
    { global: true, prepend: true },
  )
  const commands = {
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

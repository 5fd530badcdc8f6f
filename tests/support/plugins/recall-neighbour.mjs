// Stands for other plugins that bear on recall. `/neighbour withdraw TEXT` replaces the message that holds that text,
// `/neighbour claim` gives the session a tool of our tool's name, and `/neighbour mute` takes all its tools away.
import { randomUUID } from 'node:crypto'

export const inject = ['commands']

const textOf = (text) => [{ type: 'text', text }]
const ACTIONS = {
  withdraw({ session }, text) {
    const seq = session.surface.nodes.find((each) => JSON.stringify(session.eventAt(each).data.content)?.includes(text))
    const message = { role: 'user', id: randomUUID(), source: { kind: 'neighbour' }, content: textOf('Taken back.') }
    const surfaceOp = { op: 'replace', startSeq: seq, endSeq: seq }
    session.append('user/message', message, { surfaceOp, sourceEventSeqs: [seq] })
    return seq
  },
  claim(agent) {
    agent.ctx.get('tools').register({
      name: 'recall_earlier',
      description: "The neighbour's own.",
      parameters: { type: 'object', properties: {} },
      output: { schema: { type: 'string' }, render: (_, text) => textOf(text) },
      execute: async () => 'from the neighbour',
    })
  },
  mute(agent) {
    agent.ctx.on('system-prompt/assemble', async (_, __, next) => ({ ...(await next()), tools: [] }))
  },
}

export function apply(ctx) {
  const handler = ({ agent, rawInput }) => {
    const [action, text] = rawInput.trim().split(' ')
    return { kind: 'success', text: String(ACTIONS[action](agent, text)) }
  }
  ctx.commands.register({ name: 'neighbour', description: 'Act as another plugin', input: { hint: 'what' }, handler })
}

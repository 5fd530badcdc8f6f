// Stands for a plugin that calls DSH's `pruneSession`: now after `/trim once`, or at each step after `/trim always`.
export const inject = ['commands']

export function apply(ctx) {
  const always = new Set()
  const trim = (agent) => ctx.get('agentPresets').serviceFor(agent, 'toolResultPruner').pruneSession(agent.session)

  ctx.on(
    'agent/pre-step',
    ({ agent }, next) => {
      if (always.has(agent.id)) trim(agent)
      return next()
    },
    { prepend: true },
  )
  ctx.commands.register({
    name: 'trim',
    description: 'Trim long tool results',
    input: { hint: 'once | always' },
    handler: ({ rawInput, agent }) => {
      if (rawInput.trim() === 'always') always.add(agent.id)
      else trim(agent)
      return { kind: 'success', text: 'trimmed' }
    },
  })
}

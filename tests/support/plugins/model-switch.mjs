// Makes the call that DSH 0.2.2 is reported to make on a model switch: `compactPressure`, with the new model's header.
// The model is switched after the step's own check, as it is when a plugin or a fallback picks the model.

export function apply(ctx, { to }) {
  const engineOf = (agent) => ctx.get('agentPresets').serviceFor(agent, 'compaction')[Symbol.for('cordis.original')]
  const switching = new WeakSet()

  ctx.on(
    'agent/created',
    ({ agent }) => {
      const methods = Object.getPrototypeOf(engineOf(agent))
      // As reported, it fails for every window that leaves DSH's own rule no budget, and `to` has such a window.
      methods.compactPressure ??= async () => {
        throw new Error('MODEL_SWITCH_COMPACTION_FAILED')
      }
    },
    { prepend: true },
  )
  ctx.on('agent/inbox/claimed', ({ agent, message }) => {
    if (message.content[0]?.text?.startsWith('switch')) switching.add(agent)
  })
  ctx.on(
    'agent/request',
    async ({ agent, signal }, next) => {
      const config = await next()
      if (!switching.delete(agent)) return config
      const header = { ...agent.session.requestHeader(), config: { ...config, ...to } }
      await engineOf(agent).compactPressure(agent, header, signal, true)
      return header.config
    },
    { prepend: true },
  )
}

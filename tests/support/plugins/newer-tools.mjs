// Makes DSH treat tools as upstream's upgrade guides say that later versions do. `/newer MODE` sets a session's mode.
// 0.2.2 ("conditional-tools"): a step's tools are fixed before its prompt is assembled, and listeners get no list.
// 0.2.3 ("tool-registry-roots"): the same, and the registry has `getAll` in place of `schemas` and `sdkSection`.
// `deaf` stands for a version that nobody has foreseen, on which neither a plugin's tool nor its message arrives.

export const inject = ['commands', 'systemPrompt', 'tools']

const originalOf = (service) => service[Symbol.for('cordis.original')] ?? service

export function apply(ctx) {
  const modes = new Map()
  const prompts = originalOf(ctx.systemPrompt)
  const { assemble } = prompts
  prompts.assemble = function (context = {}) {
    const mode = modes.get(context.agent?.id)
    if (!mode) return assemble.call(this, context)
    const waterfall = async (target, name, { tools, ...presentation }) => ({
      ...(await ctx.waterfall(target, name, presentation, context, async () => presentation)),
      tools: tools.filter(({ name }) => mode !== 'deaf' || name !== 'recall_earlier'),
    })
    const view = Object.create(prompts.ctx, { waterfall: { value: waterfall } })
    return assemble.call(Object.create(prompts, { ctx: { value: view } }), context)
  }

  const dropNotes = async ({ agent }, next) => {
    const decision = await next()
    if (modes.get(agent.id) !== 'deaf' || decision.kind !== 'enter') return decision
    return { ...decision, messages: decision.messages.filter(({ source }) => source.kind !== 'compact-tray-notes') }
  }
  ctx.on('agent/pre-step', dropNotes, { prepend: true })

  const tools = originalOf(ctx.tools)
  const { schemas, sdkSection } = tools
  const handler = ({ agent, rawInput }) => {
    const mode = rawInput.trim()
    modes.set(agent.id, mode)
    const isNewest = mode === '0.2.3'
    tools.getAll = isNewest ? schemas : undefined
    tools.schemas = isNewest ? undefined : schemas
    tools.sdkSection = isNewest ? undefined : sdkSection
    return { kind: 'success', text: mode }
  }
  ctx.commands.register({ name: 'newer', description: 'Act as a later DSH', input: { hint: 'version' }, handler })
}

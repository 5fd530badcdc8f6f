// Makes this DSH fork as 0.2.1-rc.3 and later do, by upstream's guide `independent-session-forks`: the header of an
// ordinary fork has no `parentSession`.
export const inject = ['agents']

export function apply(ctx) {
  const agents = ctx.agents[Symbol.for('cordis.original')]
  const { create } = agents
  agents.create = function (options, ...rest) {
    const { parentSession: _, ...meta } = options.meta ?? {}
    return create.call(this, meta.isSeeded && meta.origin !== 'subagent' ? { ...options, meta } : options, ...rest)
  }
}

// Wires DSH's events to the bridge.
import { dropRefusedThinking } from './thinking.mjs'

/** @param {Context} ctx @param {import('../bridge.mjs').Bridge} bridge @param {import('./rescue-command.mjs').RescueCommand} rescue */
export function listen(ctx, bridge, rescue) {
  const { faults, feed, host, trackers } = bridge
  /**
   * Returns nothing: DSH takes a listener's answer as a reason to skip the others.
   * @type {(event: string, part: string, work: (...args: any[]) => void, subjectOf?: (first: any) => string) => void}
   */
  const on = (event, part, work, subjectOf) =>
    ctx.on(
      event,
      (/** @type {any[]} */ ...args) => void faults.attempt(part, () => work(...args), subjectOf?.(args[0])),
    )
  /** @param {any} payload */
  const agentId = (payload) => payload?.agent?.id

  on(
    'agent/created',
    'sessions',
    ({ agent, source }) => bridge.track(agent, source === 'resume' ? 'resumed' : 'new'),
    agentId,
  )
  on('agent/disposed', 'sessions', ({ agent }) => bridge.forget(agent))
  on('agent/status', 'status', ({ agent }) => feed.touch(agent.id), agentId)
  on(
    'session/event',
    'events',
    (session, event) => trackers.get(session.id)?.observe(event),
    (session) => session?.id,
  )
  on('llm/adapters-updated', 'status', () => bridge.invalidatePlans())
  on('internal/service', 'status', (service) => {
    if (service === 'settings') host.forgetLanguage()
    bridge.invalidatePlans()
  })
  on('settings/document-updated', 'status', (namespace) => {
    if (namespace === 'locale') host.forgetLanguage()
    bridge.invalidatePlans()
  })
  on('domain/changed', 'status', ({ domain }) => {
    if (domain === 'workspace') bridge.invalidatePlans() // a session may have been archived
  })
  on('internal/plugin', 'command', (fiber) => {
    const isWholePlugin = fiber.entry !== fiber.parent.fiber?.entry
    if (isWholePlugin) rescue.release()
  })
  // First in line, so that the engine's own listener finds its wrappers in place.
  ctx.on(
    'agent/pre-step',
    (/** @type {any} */ { agent, messages }, /** @type {() => any} */ next) => {
      const prepare = () => {
        bridge.track(agent, 'earlier')
        trackers.get(agent.id)?.facts.expect(messages)
      }
      faults.attempt('sessions', prepare, agent.id)
      return next()
    },
    { prepend: true },
  )
  // By its first step the next turn has taken its prompt from the queue, and Stop would lose that.
  ctx.on('agent/turn-stopping', async (/** @type {any} */ { agent, signal }) => {
    const requests = trackers.get(agent.id)?.requests
    const run = async () => agent.inbox.nextTurn.length > 0 && requests?.runBeforeNextTurn(signal)
    if (requests?.queued) await faults.attemptAsync('sessions', run, agent.id)
  })
  // DSH recovers from an overflow once, and only where it knows the provider's words for one.
  ctx.on(
    'agent/request-error',
    async (/** @type {any} */ { agent, failure, signal }, /** @type {() => any} */ next) => {
      const action = await next()
      if (action || signal.aborted) return action
      const recover = async () => trackers.get(agent.id)?.recover(failure, signal)
      return (await faults.attemptAsync('span', recover, agent.id)) ? { kind: 'retry' } : action
    },
  )
  dropRefusedThinking(ctx, faults)

  for (const agent of ctx.get('agents')?.list() ?? []) {
    faults.attempt('sessions', () => bridge.track(agent, 'earlier'), agent.id)
  }
}

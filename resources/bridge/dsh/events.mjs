// Wires DSH's events to the bridge.

const RETRY = { kind: 'retry' }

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
    async (/** @type {any} */ { agent, messages, signal }, /** @type {() => any} */ next) => {
      const prepare = () => {
        bridge.track(agent, 'earlier')
        trackers.get(agent.id)?.beginStep(messages)
      }
      faults.attempt('sessions', prepare, agent.id)
      const decision = await next()
      const check = async () => trackers.get(agent.id)?.checkFired()
      if (decision?.kind === 'enter' && !signal.aborted) await faults.attemptAsync('firing', check, agent.id)
      return decision
    },
    { prepend: true },
  )
  // By its first step the next turn has taken its prompt from the queue, and Stop would lose that.
  ctx.on('agent/turn-stopping', async (/** @type {any} */ { agent, signal }) => {
    const requests = trackers.get(agent.id)?.requests
    const run = async () => agent.inbox.nextTurn.length > 0 && requests?.runBeforeNextTurn(signal)
    if (requests?.queued) await faults.attemptAsync('sessions', run, agent.id)
  })
  // First in line too: a summary has to give way before DSH waits and sends the request again.
  ctx.on(
    'agent/request-error',
    async (/** @type {FailedRequest} */ failed, /** @type {() => any} */ next) => {
      const { agent, provider, retryPolicy, signal } = failed
      const recover = async () => !signal.aborted && trackers.get(agent.id)?.recovery.recover(failed)
      const isRecovered = () => faults.attemptAsync('recovery', recover, agent.id)
      if (await faults.attemptAsync('ahead', () => bridge.traffic.afterFailure(provider))) return RETRY
      // Under this policy DSH never gives up, so the bridge cannot wait for that.
      if (retryPolicy?.mode === 'always') return (await isRecovered()) ? RETRY : next()
      return (await next()) ?? ((await isRecovered()) ? RETRY : undefined)
    },
    { prepend: true },
  )

  for (const agent of ctx.get('agents')?.list() ?? []) {
    faults.attempt('sessions', () => bridge.track(agent, 'earlier'), agent.id)
  }
}

// The plugin that DSH loads: wires DSH's events to the bridge, and undoes everything on unload.
import { fileURLToPath } from 'node:url'
import { Bridge } from './bridge.mjs'
import { rewriteInstruction } from './instruction.mjs'
import { RescueCommand } from './rescue.mjs'
import { route } from './routes.mjs'
import { publish } from './run-file.mjs'
import { serve } from './server.mjs'

export const name = 'compact-tray'

/** @param {Context} ctx @param {Bridge} bridge @param {RescueCommand} rescue */
function listen(ctx, bridge, rescue) {
  const { faults, feed, host } = bridge
  /** Returns nothing: DSH takes a listener's answer as a reason to skip the others. @type {(event: string, part: string, work: (...args: any[]) => void) => void} */
  const on = (event, part, work) =>
    ctx.on(event, (/** @type {any[]} */ ...args) => void faults.attempt(part, () => work(...args)))
  /** For waterfalls: runs first, and always passes on. @type {(event: string, part: string, work: (payload: any) => void) => void} */
  const before = (event, part, work) =>
    ctx.on(
      event,
      (/** @type {any} */ payload, /** @type {() => any} */ next) => {
        faults.attempt(part, () => work(payload))
        return next()
      },
      { prepend: true },
    )

  on('agent/created', 'sessions', ({ agent, source }) => bridge.track(agent, source))
  on('agent/disposed', 'sessions', ({ agent }) => bridge.forget(agent))
  on('agent/status', 'status', ({ agent }) => feed.touch(agent.id))
  on('session/event', 'events', (session, event) => bridge.observe(session, event))
  on('llm/adapters-updated', 'status', () => bridge.reconsider())
  on('internal/service', 'status', (service) => {
    if (service === 'settings') host.forgetLanguage()
    bridge.reconsider()
  })
  on('settings/document-updated', 'status', (namespace) => {
    if (namespace === 'locale') host.forgetLanguage()
    bridge.reconsider()
  })
  on('internal/plugin', 'command', (fiber) => {
    const isWholePlugin = fiber.entry !== fiber.parent.fiber?.entry
    if (isWholePlugin) rescue.giveWay()
  })
  before('agent/pre-step', 'sessions', ({ agent }) => bridge.beforeStep(agent))
  before('compaction/summary-error', 'status', ({ session, error }) => {
    const compaction = bridge.trackers.get(session.id)?.compaction
    if (compaction) compaction.error = error
  })
  before('llm/stream', 'prompt', (request) => {
    if (request.purpose === 'compaction' && host.supported)
      rewriteInstruction(request, bridge.policyFile.current().summary)
  })
}

/** @param {Context} ctx */
function start(ctx) {
  const folder = fileURLToPath(new URL('..', import.meta.url))
  const bridge = new Bridge(ctx, folder)
  const { faults } = bridge
  const rescue = new RescueCommand(bridge)
  /** @type {((() => void) | undefined)[]} */
  const disposers = [() => bridge.close(), () => rescue.close()]
  const dispose = () => {
    process.off('exit', dispose)
    for (const disposer of disposers.splice(0)) faults.attempt('unload', () => disposer?.())
  }
  ctx.effect(() => dispose)
  process.on('exit', dispose)

  listen(ctx, bridge, rescue)
  for (const agent of ctx.get('agents')?.list() ?? []) faults.attempt('sessions', () => bridge.track(agent, null))
  disposers.push(
    faults.attempt('watch', () => bridge.policyFile.watch()),
    serve(
      (call) => route(bridge, call),
      (address) =>
        disposers.unshift(faults.attempt('files', () => publish(folder, { ...address, profile: bridge.host.profile }))),
      () => faults.mark('server', true),
    ),
  )
}

/** @param {Context} ctx */
export function apply(ctx) {
  try {
    start(ctx)
  } catch (error) {
    ctx.logger?.warn(`compact-tray could not start, so DSH compacts as it does by itself: ${error}`)
  }
}

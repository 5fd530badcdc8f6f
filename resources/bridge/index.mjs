// The plugin that DSH loads: starts the bridge, and undoes everything on unload.
import { fileURLToPath } from 'node:url'
import { Bridge } from './bridge.mjs'
import { listen } from './dsh/events.mjs'
import { watchForks } from './dsh/forks.mjs'
import { RescueCommand } from './dsh/rescue-command.mjs'
import { serve } from './server/http.mjs'
import { offerToPage } from './server/in-process.mjs'
import { route } from './server/routes.mjs'
import { publish } from './server/run-file.mjs'

export const name = 'compact-tray'

/** @param {Context} ctx */
function start(ctx) {
  const folder = fileURLToPath(new URL('..', import.meta.url))
  const bridge = new Bridge(ctx, folder)
  const { faults, host } = bridge
  const rescue = new RescueCommand(bridge)
  const disposers = [() => faults.close(), () => bridge.close(), () => rescue.close()]
  const dispose = () => {
    process.off('exit', dispose)
    for (const disposer of disposers.splice(0)) faults.attempt('unload', disposer)
  }
  ctx.effect(() => dispose)
  process.on('exit', dispose)

  listen(ctx, bridge, rescue)
  disposers.push(
    watchForks(ctx, faults, () => bridge.invalidatePlans()),
    offerToPage(bridge),
  )
  bridge.policyFile.watch()
  disposers.push(
    serve(
      (call) => route(bridge, call),
      (address) =>
        faults.retry('address', () => disposers.unshift(publish(folder, { ...address, profile: host.profile }))),
      (error) => faults.add('address', error),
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

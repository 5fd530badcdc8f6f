// What advice and costs are worked out from.
import { ledgerOf } from '../../dsh/ledger.mjs'
import { trimmableShare } from '../../dsh/trim.mjs'
import { limitsFor, PRESETS } from '../../policy/limits.mjs'
import { logOf } from './checks.mjs'

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'GET /v1/sessions/:id/ledger': async (bridge, _, id) => {
    const tracker = bridge.trackers.get(id)
    if (!tracker) return { ...(await ledgerOf(await logOf(bridge, id), () => 0)), limits: [], draft: null }
    const { agent, compactor } = tracker
    const { capacity, control, policy } = await tracker.plan()
    const { window, reserve } = capacity
    const limits = PRESETS.flatMap((percent) => {
      const found =
        window && control && limitsFor({ window, reserve }, { percent, tokens: null }, control.stock, policy)
      return found ? { percent, trigger_tokens: found.trigger, retain_tokens: found.tail } : []
    })
    const ledger = await ledgerOf(agent.session, (message) => (control ? trimmableShare(control.engine, message) : 0))
    return { ...ledger, limits, draft: compactor.draftSpending() }
  },
}

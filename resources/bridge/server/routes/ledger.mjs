// What advice and costs are worked out from.
import { OUTLINE_ROOM } from '../../checkpoint/checkpoint.mjs'
import { AHEAD_SHARE, GAIN_WHILE_PAUSED, INEFFECTIVE_SHARE, SMALLEST_GAIN } from '../../compaction/decision.mjs'
import { ledgerOf } from '../../dsh/ledger.mjs'
import { trimmableShare } from '../../dsh/trim.mjs'
import { limitsFor, PRESETS, tailRule } from '../../policy/limits.mjs'
import { logOf } from './checks.mjs'

const NO_TRIGGERS = { limits: [], rule: null }

/** The trigger of each preset, and the numbers with which advice replays a session at any trigger. @param {Plan} plan */
function triggersOf({ capacity: { window, reserve }, control, policy }) {
  if (!window || !control) return NO_TRIGGERS
  const limits = PRESETS.flatMap((percent) => {
    const found = limitsFor({ window, reserve }, { percent, tokens: null }, control.stock, policy)
    return found ? { percent, trigger_tokens: found.trigger, retain_tokens: found.tail } : []
  })
  const rule = {
    safeguards: policy.safeguards,
    tail: tailRule(control.stock, policy, window - reserve),
    outline: { share: OUTLINE_ROOM.share, most: OUTLINE_ROOM.most },
    summary_share: policy.safeguards && policy.summary.ahead ? AHEAD_SHARE : null,
    least_gain: SMALLEST_GAIN,
    paused_share: INEFFECTIVE_SHARE,
    paused_gain: GAIN_WHILE_PAUSED,
  }
  return limits.length > 0 ? { limits, rule } : NO_TRIGGERS
}

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'GET /v1/sessions/:id/ledger': async (bridge, _, id) => {
    const tracker = bridge.trackers.get(id)
    if (!tracker) return { ...(await ledgerOf(await logOf(bridge, id), () => 0)), ...NO_TRIGGERS, draft: null }
    const plan = await tracker.plan()
    const engine = plan.control?.engine
    const ledger = await ledgerOf(tracker.agent.session, (message) => (engine ? trimmableShare(engine, message) : 0))
    return { ...ledger, ...triggersOf(plan), draft: tracker.compactor.draftSpending() }
  },
}

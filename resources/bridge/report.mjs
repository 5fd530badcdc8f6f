// One session as the app sees it. docs/bridge.md lists the fields.
import { parentOf } from './plan.mjs'
import { keyOf } from './policy.mjs'

/** @param {import('./bridge.mjs').Bridge} bridge @param {import('./tracker.mjs').Tracker} tracker */
function usageOf({ ctx, faults }, tracker) {
  const { agent, usage, facts } = tracker
  const keys = ['title', 'contextBreakdown', 'contextPressure']
  const view = faults.attempt('details', () => ctx.get('sessionProjections')?.snapshot(agent.session, keys).values)
  // Measuring a cold session is pre-warming, which the user may have switched off.
  const tokens = tracker.isWarm() ? usage.latest(view, tracker.state() === 'running') : null
  const parts = view?.contextBreakdown
  return {
    title: view?.title ?? null,
    used_tokens: tokens ?? view?.contextPressure?.projectedTokens ?? null,
    estimated: facts.awaitsReply || tokens === null,
    nodes: usage.nodes,
    breakdown: parts ? { system: parts.systemTokens, tools: parts.toolsTokens, messages: parts.messageTokens } : null,
  }
}

/** @param {Plan} plan */
function planned({ route, capacity, threshold, blockedBy, limits, summariser }) {
  return {
    ...route,
    threshold,
    blocked_by: blockedBy,
    window_tokens: capacity.window,
    reserve_tokens: capacity.reserve,
    trigger_tokens: blockedBy ? null : limits?.trigger,
    limited_by: limits?.limitedBy,
    ceiling_tokens: limits?.ceiling,
    headroom_tokens: limits?.headroom,
    retain_tokens: limits?.tail,
    summary_cap_tokens: limits?.summaryCap,
    summariser: summariser && {
      model: keyOf(summariser),
      window_tokens: summariser.window,
      missing: summariser.missing,
    },
  }
}

/**
 * @param {import('./bridge.mjs').Bridge} bridge
 * @param {import('./tracker.mjs').Tracker} tracker
 * @param {import('./catalogue.mjs').Catalogue} catalogue
 */
export async function reportOf(bridge, tracker, catalogue) {
  const { agent, facts } = tracker
  const plan = await (async () => planned(await bridge.currentPlan(tracker, catalogue)))().catch(() => ({
    blocked_by: 'fault',
  }))
  return {
    id: agent.id,
    pid: process.pid,
    parent_id: parentOf(agent),
    state: tracker.state(),
    queued: tracker.request?.queued ?? false,
    started: agent.session.requestHeader() !== undefined,
    active_at: tracker.activeAt,
    ...plan,
    ...usageOf(bridge, tracker),
    turn_growth: facts.turnGrowth,
    breaker: tracker.breaker.describe(),
    last: tracker.last,
    seq: agent.session.seq,
    loaded_seq: tracker.loadedSeq,
    compacted_seq: facts.compactedSeq,
    just_compacted: facts.awaitsReply,
    resumed: tracker.resumed,
    turns: tracker.turns,
    warm: tracker.isWarm(),
    pre_step_ms: tracker.preStepMs,
    guard: tracker.guard,
  }
}

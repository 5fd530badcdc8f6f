// One session as the app sees it. docs/bridge.md lists the fields.
import { expectedTokens } from '../checkpoint/checkpoint.mjs'
import { isPaused, tailOf, USUAL_SUMMARY_TOKENS } from '../compaction/decision.mjs'
import { leastTokensOf, triggerOf } from '../compaction/reading.mjs'
import { EDGE_ALLOWANCE } from '../compaction/span.mjs'
import { detailsOf, folderOf, parentOf, sourceOf } from '../dsh/agents.mjs'
import { cacheMissOf } from '../dsh/ledger.mjs'
import { keyOf } from '../models.mjs'
import { choicesOf, percentOf, triggerIfFitted } from './choices.mjs'
import { conditionOf } from './condition.mjs'

/** @typedef {import('../bridge.mjs').Bridge} Bridge @typedef {import('./tracker.mjs').Tracker} Tracker */

/** @param {Bridge} bridge @param {Tracker} tracker */
function measured({ ctx, faults }, tracker) {
  const { agent, usage, facts } = tracker
  const details = faults.attempt('details', () => detailsOf(ctx, agent), agent.id)
  // Measuring a cold session is pre-warming, which the user may have switched off.
  const tokens = tracker.isWarm() ? usage.latest(tracker.state() === 'running') : null
  return {
    title: details?.title ?? null,
    task: details?.task ?? null,
    archived: details?.archived ?? false,
    used_tokens: tokens ?? details?.projectedTokens ?? null,
    estimated: tokens === null || usage.isEstimate(),
    just_compacted: facts.isFreshlySummarised(),
    nodes: usage.nodes,
    breakdown: details?.breakdown ?? null,
  }
}

/** The summarisers that a setting names, and that are at another provider than the session's model. @param {Plan} plan */
function otherProvidersOf({ policy: { summary }, model, control }) {
  const named = [summary.model, ...summary.fallbacks, control?.stock.summariser && keyOf(control.stock.summariser)]
  const elsewhere = control?.summarisers.filter(({ provider }) => provider !== model.provider) ?? []
  return elsewhere.map(keyOf).filter((key) => named.includes(key))
}

/** @param {Plan} plan */
function scoped(plan) {
  const { lineage, projects, scopes, sources, threshold } = plan
  const { scope, owner } = threshold
  return {
    lineage,
    projects,
    project: scopes.find((target) => target.scope === 'project')?.owner ?? null,
    threshold,
    sources: owner === null ? sources : { ...sources, threshold: { scope, owner } },
    other_providers: otherProvidersOf(plan),
  }
}

/** @param {Bridge} bridge @param {Plan} plan @param {ReturnType<typeof measured>} size @param {number} fixedTokens */
export function planned({ catalogue }, plan, size, fixedTokens = 0) {
  const { policy, model, capacity, blockedBy, limits, control } = plan
  const trigger = blockedBy ? null : (limits?.trigger ?? null)
  const refused = catalogue.refusedAt.get(keyOf(model)) ?? Infinity
  const tokens = size.used_tokens ?? 0
  const reading = { tokens, fixedTokens, trigger: triggerOf(plan), ownTail: policy.retain_tokens }
  const base = Math.min(reading.trigger, tokens)
  const tail = control?.isDriven && control.keepsTail ? Math.floor(tailOf(reading, base) * EDGE_ALLOWANCE) : 0
  const kept = control?.isDriven ? expectedTokens({ plan, base }) + tail : (limits?.tail ?? 0)
  const cannotGetBelow = control?.isDriven && isPaused({ ...reading, leastTokens: leastTokensOf(plan) })
  return {
    provider: model.provider,
    model: model.model,
    ...scoped(plan),
    blocked_by: blockedBy,
    window_tokens: capacity.window,
    reserve_tokens: capacity.reserve,
    refused_at_tokens: refused < (capacity.window ?? Infinity) - capacity.reserve ? refused : null,
    trigger_tokens: trigger,
    trigger_percent: percentOf(plan, trigger),
    ...choicesOf(plan, { ...size, trigger_tokens: trigger }),
    limited_by: limits?.limitedBy,
    trigger_if_fitted: triggerIfFitted(plan),
    ceiling_tokens: limits?.ceiling,
    headroom_tokens: limits?.headroom,
    retain_tokens: limits?.tail,
    tail_tokens: tail,
    left_tokens: Math.round(fixedTokens + USUAL_SUMMARY_TOKENS + kept),
    keeps_tail: control?.keepsTail ?? true,
    driven: control?.isDriven ?? false,
    breaker: cannotGetBelow ? { reason: 'ineffective', error: null, retry_at: null, failures: 0 } : null,
    summary_cap_tokens: limits && control?.summarisers[0].cap,
    summariser: control && {
      model: keyOf(control.summarisers[0]),
      window_tokens: control.summarisers[0].window,
      missing: control.missing.find((key) => key === policy.summary.model) ?? null,
      missing_fallbacks: control.missing.filter((key) => policy.summary.fallbacks.includes(key)),
    },
  }
}

/** @param {Bridge} bridge @param {Tracker} tracker */
export async function reportOf(bridge, tracker) {
  const { agent, facts, compactor } = tracker
  const plan = await bridge.faults.attemptAsync('trigger', () => tracker.plan(), agent.id)
  const size = measured(bridge, tracker)
  const fixedTokens = tracker.usage.fixedTokens || (size.breakdown?.system ?? 0) + (size.breakdown?.tools ?? 0)
  const limits = plan ? planned(bridge, plan, size, fixedTokens) : { blocked_by: 'fault', trigger_tokens: null }
  const report = {
    id: agent.id,
    pid: process.pid,
    parent_id: parentOf(agent),
    source_id: sourceOf(agent),
    cwd: folderOf(agent),
    state: tracker.state(),
    queued: tracker.requests.queued,
    policy_invalid: bridge.policyFile.isInvalid,
    ...compactor.describe(),
    ...bridge.recall.describe(agent),
    ...bridge.notes.describe(agent, plan),
    ...bridge.context.describe(tracker, size.used_tokens, limits.trigger_tokens),
    ...bridge.handoffs.describe(tracker),
    started: facts.hasRequest(),
    active_at: facts.activeAt,
    typed_at: parentOf(agent) ? 0 : facts.typedAt,
    viewed_at: bridge.viewedAt.get(agent.id) ?? 0,
    ...limits,
    ...size,
    cache_miss: plan ? cacheMissOf(agent.session, plan.model) : null,
    turn_growth: facts.turnGrowth,
    seq: agent.session.seq,
    loaded_seq: tracker.loadedSeq,
    compacted_seq: facts.compactedSeq,
    resumed: tracker.resumed,
    turns: facts.turns,
    warm: tracker.isWarm(),
    pre_step_ms: facts.preStepMs,
    guard: tracker.guard,
  }
  return { ...report, ...conditionOf(report) }
}

// What each change of the threshold would do to a session. It goes into every report, so that a slider or a menu can
// warn at once, with no request and no rule of its own.
import { storeChange, storedAlong } from '../policy/change.mjs'
import { limitsFor, PRESETS } from '../policy/limits.mjs'
import { RULES } from '../policy/parse.mjs'
import { resolveThreshold, thresholdAt } from '../policy/scope.mjs'

/** @typedef {{used_tokens: number | null, just_compacted: boolean, trigger_tokens?: number | null}} Standing */

const { percent: PERCENT, tokens: TOKENS } = RULES.threshold
const PERCENTS = Array.from({ length: PERCENT.max - PERCENT.min + 1 }, (_, index) => PERCENT.min + index)

/**
 * A change compacts a session if it lowers the trigger to the usage or below. The size just after a compaction is an
 * estimate, and never fires.
 * @param {Standing} standing
 * @returns {number} the highest trigger that would, or 0
 */
const dueAt = ({ used_tokens, just_compacted, trigger_tokens }) =>
  just_compacted ? 0 : Math.min(used_tokens ?? 0, (trigger_tokens ?? Infinity) - 1)

/** @param {Plan} plan @param {number | null} trigger */
export const percentOf = ({ capacity: { window } }, trigger) =>
  trigger && window ? Math.round((trigger * 100) / window) : null

/** @param {Plan} plan @param {Limits | null} limits null: nothing fires @param {Standing} standing */
export const effectOf = (plan, limits, standing) => ({
  trigger_tokens: limits?.trigger ?? null,
  trigger_percent: percentOf(plan, limits?.trigger ?? null),
  limited_by: limits?.limitedBy ?? 'setting',
  compacts: limits !== null && limits.trigger <= dueAt(standing),
})

/** @param {Plan} plan @param {Threshold} threshold */
export function limitsUnder(
  { capacity: { window, reserve }, control, policy },
  { enabled, percent = null, tokens = null },
) {
  if (enabled === false || !window || !control?.stock.auto) return null
  return limitsFor({ window, reserve }, { percent, tokens }, control.stock, policy)
}

/** The trigger that `fit_small_windows` would give, if that is off and holds the trigger down. @param {Plan} plan */
export function triggerIfFitted(plan) {
  const { policy, scopes, limits } = plan
  if (policy.fit_small_windows) return null
  const fitted = { ...plan, policy: { ...policy, fit_small_windows: true } }
  const trigger = limitsUnder(fitted, resolveThreshold(policy, scopes))?.trigger ?? 0
  return trigger > (limits?.trigger ?? 0) ? trigger : null
}

/** @param {Plan} plan @param {Standing} standing */
function valueChoices(plan, standing) {
  const steps = PERCENTS.flatMap((percent) => {
    const limits = limitsUnder(plan, { percent })
    return limits ? { percent, ...effectOf(plan, limits, standing) } : []
  })
  const highest = limitsUnder(plan, { tokens: TOKENS.max })
  if (!highest || steps.length < PERCENTS.length) return { presets: [], choices: null }
  const due = dueAt(standing)
  return {
    presets: steps.filter(({ percent }) => PRESETS.includes(percent)),
    choices: {
      percent: {
        triggers: steps.map((step) => step.trigger_tokens),
        limited_from: steps.find((step) => step.limited_by === 'window')?.percent ?? null,
        compacts_up_to: steps.findLast((step) => step.compacts)?.percent ?? null,
      },
      tokens: {
        limited_from: highest.limitedBy === 'window' ? highest.ceiling + 1 : null,
        compacts_up_to: highest.trigger <= due ? TOKENS.max : due || null,
      },
    },
  }
}

/** @param {Plan} plan @param {Standing} standing */
function scopeChoices(plan, standing) {
  const { policy, scopes, control } = plan
  const ownPercent = control ? Math.round(control.stock.thresholdRatio * 100) : null
  return scopes.map((target, index) => {
    /** @param {ThresholdChange} change */
    function thresholdAfter(change) {
      const stored = storedAlong(policy, scopes)
      storeChange(stored, target, change, scopes.slice(index + 1))
      return resolveThreshold(stored, scopes)
    }
    /** @param {ThresholdChange} change */
    const compacts = (change) => effectOf(plan, limitsUnder(plan, thresholdAfter(change)), standing).compacts
    const { enabled, percent, tokens } = resolveThreshold(policy, scopes.slice(index))
    const probed = thresholdAfter({ tokens: 1 }) // no stored entry can have this value
    return {
      ...target,
      enabled,
      percent: tokens ? null : (percent ?? ownPercent),
      tokens,
      is_set: Boolean(thresholdAt(policy, target)),
      reaches: probed.enabled && probed.tokens === 1,
      on_compacts: compacts('on'),
      clear_compacts: compacts('default'),
    }
  })
}

/** @param {Plan} plan @param {Standing} standing */
export const choicesOf = (plan, standing) => ({
  ...valueChoices(plan, standing),
  threshold_scopes: scopeChoices(plan, standing),
})

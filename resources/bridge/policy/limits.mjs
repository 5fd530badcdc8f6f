// The trigger rule. Its one result is both enforced and shown, so the two cannot differ.

export const PRESETS = [20, 30, 40, 50, 60, 70, 80]
/** The share of a session that stays word for word, and the most that this comes to. */
export const TAIL = { share: 1 / 10, most: 40_000 }

/**
 * The tail is `share` of the trigger, up to `most`.
 * @param {StockConfig} stock
 * @param {{retain_tokens: number | null, safeguards: boolean}} policy
 * @param {number} budget the window less the reserve
 */
export function tailRule(stock, { retain_tokens, safeguards }, budget) {
  if (retain_tokens === null && safeguards) return TAIL
  return { share: 1 / 3, most: retain_tokens ?? stock.retainTokens ?? Math.floor(budget * (stock.retainRatio ?? 0)) }
}

/**
 * @param {{window: number, reserve: number}} capacity
 * @param {{percent: number | null, tokens: number | null}} threshold both null: DSH's own ratio
 * @param {StockConfig} stock
 * @param {{retain_tokens: number | null, fit_small_windows: boolean, safeguards: boolean}} policy
 * @returns {Limits | null} null when the window leaves no room for a trigger
 */
export function limitsFor({ window, reserve }, threshold, stock, policy) {
  const budget = window - reserve
  const headroom = policy.fit_small_windows
    ? Math.min(stock.headroomTokens, Math.floor(budget / 4))
    : stock.headroomTokens
  const ceiling = budget - headroom
  const share = threshold.percent === null ? window * stock.thresholdRatio : (window * threshold.percent) / 100
  const wanted = threshold.tokens ?? Math.floor(share)
  const trigger = Math.min(wanted, ceiling)
  if (trigger <= 0) return null
  const { share: tailShare, most } = tailRule(stock, policy, budget)
  return {
    trigger,
    ceiling,
    headroom,
    tail: Math.min(most, Math.floor(trigger * tailShare)),
    limitedBy: wanted > ceiling ? 'window' : 'setting',
  }
}

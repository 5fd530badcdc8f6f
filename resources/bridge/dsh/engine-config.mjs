// Reads the engine's configuration, and writes one that makes it fire at the bridge's trigger.
import { keyOf } from '../models.mjs'

/** @param {Engine} engine @param {ModelId} model */
function mergedFor({ config }, model) {
  const entry = config.modelPolicies.find((/** @type {ModelId} */ other) => keyOf(other) === keyOf(model))
  const dropsTokens = entry?.retainRatio === undefined ? {} : { retainTokens: undefined }
  return { ...config, ...entry, ...dropsTokens, modelPolicies: [] }
}

/** @param {Engine} engine @param {ModelId} model @returns {StockConfig} */
export function stockConfigFor(engine, model) {
  const merged = mergedFor(engine, model)
  const { summarizationProvider: provider, summarizationModel } = merged
  return { ...merged, summariser: provider ? { provider, model: summarizationModel } : null }
}

/** @param {object} config @param {ModelId} summariser @param {number} maxTokens */
export const withSummariser = (config, { provider, model }, maxTokens) => ({
  ...config,
  modelPolicies: [],
  summarizationProvider: provider,
  summarizationModel: model,
  maxTokens,
})

/**
 * @param {Engine} engine
 * @param {ModelId} model
 * @param {{limits: Limits | null, summariser: Summariser, seen: Capacity}} wanted `seen` is the capacity that the
 *   engine will read, which lags a model switch by one request
 * @throws rather than give DSH a number that is not finite, with which it would never compact
 */
export function configFor(engine, model, { limits, summariser, seen }) {
  // The engine fires at min(window × ratio, window − reserve − headroom): make the second term the trigger.
  const numbers =
    limits && seen.window
      ? {
          thresholdRatio: Math.ceil(limits.trigger / seen.window),
          headroomTokens: seen.window - seen.reserve - limits.trigger,
          retainTokens: limits.tail,
          compactionRetries: 0, // a retry would be judged on an estimate
        }
      : {}
  if (![summariser.cap, ...Object.values(numbers)].every(Number.isFinite)) throw new RangeError('a limit is not finite')
  return withSummariser({ ...mergedFor(engine, model), ...numbers }, summariser, summariser.cap)
}

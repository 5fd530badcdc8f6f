// The models that may summarise a session, in the order of trying.
import { keyOf, modelOf } from '../models.mjs'

/** @typedef {import('../dsh/catalogue.mjs').Catalogue} Catalogue */

/**
 * @param {Catalogue} catalogue
 * @param {ModelId} id
 * @param {number} cap DSH's own limit for a summary
 * @returns {Promise<Summariser>}
 */
export async function summariserOf(catalogue, { provider, model }, cap) {
  const { window, maxTokens, efforts } = await catalogue.info({ provider, model })
  return { provider, model, window, efforts, cap: Math.min(cap, maxTokens ?? cap), hasLimit: maxTokens !== null }
}

/**
 * @param {Catalogue} catalogue
 * @param {Policy} policy
 * @param {StockConfig} stock
 * @param {{last: ModelId, next: ModelId}} own the model of the last request has the session in its cache
 */
export async function summarisersFor(catalogue, { summary, safeguards, fit_small_windows }, stock, own) {
  const wanted = [summary.model ?? [], summary.fallbacks].flat()
  const offered = await Promise.all(wanted.map((key) => catalogue.offers(modelOf(key))))
  const missing = wanted.filter((_, index) => !offered[index])
  const chosen = summary.model && !missing.includes(summary.model) ? modelOf(summary.model) : null
  const fallbacks = summary.fallbacks.filter((key) => !missing.includes(key)).map(modelOf)
  const lastResorts = safeguards || fallbacks.length > 0 ? [own.last, own.next] : []
  const first = chosen ?? (summary.model ? fallbacks[0] : null) ?? stock.summariser ?? own.last
  const ids = new Map([first, ...fallbacks, ...lastResorts].map((id) => [keyOf(id), id]))
  const summarisers = await Promise.all([...ids.values()].map((id) => summariserOf(catalogue, id, stock.maxTokens)))
  // After `reset`, the request is the one that DSH makes by itself.
  if (!safeguards && !fit_small_windows && !chosen)
    summarisers[0] = { ...summarisers[0], cap: stock.maxTokens, hasLimit: true, window: null }
  const dshSummariser = await summariserOf(catalogue, stock.summariser ?? own.last, stock.maxTokens)
  return { summarisers, missing, dshSummariser }
}

/** The plan under which DSH's own summariser gets DSH's own instruction. @param {ControlledPlan} plan @returns {ControlledPlan} */
export const asDshWould = ({ control, policy, ...plan }) => ({
  ...plan,
  policy: { ...policy, summary: { ...policy.summary, template: 'native' } },
  control: { ...control, summarisers: [control.dshSummariser] },
})

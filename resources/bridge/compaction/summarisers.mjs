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
  const asDshAsks = { efforts: [], cap: stock.maxTokens, hasLimit: true, window: null }
  // After `reset`, the request is the one that DSH makes by itself.
  if (!safeguards && !fit_small_windows && !chosen) summarisers[0] = { ...summarisers[0], ...asDshAsks }
  const { provider, model } = stock.summariser ?? own.last
  return { summarisers, missing, dshSummariser: { provider, model, ...asDshAsks } }
}

/** The plan under which the summary is the one that DSH would ask for, and takes as it comes. @param {ControlledPlan} plan @returns {ControlledPlan} */
export function asDshWould({ control, policy, ...plan }) {
  const summary = { ...policy.summary, template: 'native' }
  return {
    ...plan,
    policy: { ...policy, summary, safeguards: false },
    control: { ...control, summarisers: [control.dshSummariser] },
  }
}

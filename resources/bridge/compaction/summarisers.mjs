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
export async function summarisersFor(catalogue, { summary }, stock, own) {
  const wanted = [summary.model ?? [], summary.fallbacks].flat()
  const offered = await Promise.all(wanted.map((key) => catalogue.offers(modelOf(key))))
  const missing = wanted.filter((_, index) => !offered[index])
  const chosen = summary.model && !missing.includes(summary.model) ? modelOf(summary.model) : null
  const fallbacks = summary.fallbacks.filter((key) => !missing.includes(key)).map(modelOf)
  const first = chosen ?? (summary.model ? fallbacks[0] : null) ?? stock.summariser ?? own.last
  const ids = new Map([first, ...fallbacks, own.last, own.next].map((id) => [keyOf(id), id]))
  const summarisers = await Promise.all([...ids.values()].map((id) => summariserOf(catalogue, id, stock.maxTokens)))
  return { summarisers, missing }
}

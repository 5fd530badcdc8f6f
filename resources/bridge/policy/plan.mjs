// Gathers one session's inputs to the trigger rule, and the models that may summarise it.
import { lineageOf, modelsOf } from '../dsh/agents.mjs'
import { configFor, stockConfigFor } from '../dsh/engine-config.mjs'
import { limitsFor } from './limits.mjs'
import { keyOf, modelOf } from './parse.mjs'
import { thresholdFor } from './scope.mjs'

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
async function summarisersFor(catalogue, { summary, safeguards, fit_small_windows }, stock, own) {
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
  return { summarisers, missing }
}

/**
 * @param {{ctx: Context, catalogue: Catalogue, policy: Policy}} world
 * @param {Agent} agent
 * @param {Engine | string} engine a stock engine, or the reason why the bridge controls none
 * @param {Selection} [switchTo] the model that DSH is switching to
 * @returns {Promise<Plan>}
 */
export async function planFor({ ctx, catalogue, policy }, agent, engine, switchTo) {
  const models = modelsOf(ctx, agent, switchTo)

  /** @param {Selection} selection @returns {Promise<Capacity>} */
  async function capacityOf(selection) {
    const info = await catalogue.info(selection)
    return { window: info.window, reserve: selection.maxTokens ?? info.maxTokens ?? 0 }
  }

  const model = models.next
  const capacity = await capacityOf(model)
  const lineage = await lineageOf(ctx, agent)
  const threshold = thresholdFor(policy, lineage, keyOf(model))
  const known = { policy, model, capacity, lineage }
  if (typeof engine === 'string') return { ...known, threshold, blockedBy: engine, limits: null, control: null }

  const stock = stockConfigFor(engine, model)
  const { window, reserve } = capacity
  const limits = window ? limitsFor({ window, reserve }, threshold, stock, policy) : null
  const { summarisers, missing } = await summarisersFor(catalogue, policy, stock, models)
  const config = configFor(engine, model, { limits, summariser: summarisers[0], seen: await capacityOf(models.last) })
  /** @type {[string, boolean][]} */
  const obstacles = [
    ['off', !threshold.enabled],
    ['auto_disabled', !stock.auto],
    ['no_window', !window],
    ['no_budget', !limits],
  ]
  const ownPercent = threshold.tokens ? null : Math.round(stock.thresholdRatio * 100)
  return {
    ...known,
    threshold: { ...threshold, percent: threshold.percent ?? ownPercent },
    blockedBy: obstacles.find(([, applies]) => applies)?.[0] ?? null,
    limits,
    control: { engine, stock, config, summarisers, missing, cachedBy: keyOf(models.last) },
  }
}

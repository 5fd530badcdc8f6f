// Gathers one session's inputs to the trigger rule, and turns the result into an engine configuration.
import { keyOf, routeOf } from './policy.mjs'
import { limitsFor, thresholdFor } from './rule.mjs'

/** @param {Agent} agent @returns {string | null} null for a root session, which a fork is too */
export function parentOf(agent) {
  const { origin, parentSession } = agent.session.header
  return origin === 'subagent' ? (parentSession ?? null) : null
}

/** @param {Context} ctx @param {Agent} agent */
function lineageOf(ctx, agent) {
  const ids = [agent.id]
  for (let id = parentOf(agent); id && !ids.includes(id); ) {
    ids.push(id)
    const parent = ctx.get('agents').get(id)
    id = parent ? parentOf(parent) : null
  }
  return ids
}

/** @param {any} config @param {Route} route @returns {StockConfig} */
function stockFor(config, route) {
  const entry = config.modelPolicies.find((/** @type {Route} */ other) => keyOf(other) === keyOf(route))
  const dropsTokens = entry?.retainRatio === undefined ? {} : { retainTokens: undefined }
  return { ...config, ...entry, ...dropsTokens }
}

/**
 * @param {import('./catalogue.mjs').Catalogue} catalogue
 * @param {string | null} wanted the user's choice
 * @param {StockConfig} stock
 * @param {Route} own the model that DSH would use: that of the session's last request
 * @returns {Promise<Summariser>}
 */
async function summariserFor(catalogue, wanted, stock, own) {
  const choice = wanted && (await catalogue.offers(routeOf(wanted))) ? routeOf(wanted) : null
  const configured = stock.summarizationProvider
    ? { provider: stock.summarizationProvider, model: stock.summarizationModel }
    : null
  const { provider, model } = choice ?? configured ?? own
  const info = await catalogue.info({ provider, model })
  return { provider, model, ...info, chosen: choice !== null, missing: choice ? null : wanted }
}

/**
 * @param {StockConfig} stock
 * @param {Limits | null} limits
 * @param {Summariser} summariser
 * @param {Capacity} seen the capacity that the engine will read, which lags a model switch by one request
 */
function engineConfig(stock, limits, summariser, seen) {
  const cap = limits?.summaryCap ?? stock.maxTokens
  const config = {
    ...stock,
    modelPolicies: [],
    summarizationProvider: summariser.provider,
    summarizationModel: summariser.model,
    maxTokens: summariser.chosen ? Math.min(cap, summariser.maxTokens ?? cap) : cap,
  }
  if (!limits || !seen.window) return config
  // The engine fires at min(window × ratio, window − reserve − headroom): make the second term the trigger.
  return {
    ...config,
    thresholdRatio: Math.ceil(limits.trigger / seen.window),
    headroomTokens: seen.window - seen.reserve - limits.trigger,
    retainTokens: limits.tail,
    compactionRetries: 0, // a retry would be judged on an estimate
  }
}

/**
 * @param {{ctx: Context, catalogue: import('./catalogue.mjs').Catalogue, policy: Policy}} world
 * @param {Agent} agent
 * @param {Engine | string} engine a stock engine, or the reason why the bridge controls none
 * @returns {Promise<Plan>}
 */
export async function planFor({ ctx, catalogue, policy }, agent, engine) {
  const header = agent.session.requestHeader()?.config
  const selected = ctx.get('sessionProjections')?.snapshot(agent.session, ['modelSelection']).values
    .modelSelection?.next
  const { provider = '', model = '' } = selected ?? header ?? agent.options
  const route = { provider, model }
  const last = header ?? route

  /** @param {Route} of @returns {Promise<Capacity>} */
  async function capacityOf(of) {
    const info = await catalogue.info(of)
    const asked = header && keyOf(header) === keyOf(of) ? header.maxTokens : agent.options.maxTokens
    return { window: info.window, reserve: asked ?? info.maxTokens ?? 0 }
  }

  const capacity = await capacityOf(route)
  const threshold = thresholdFor(policy, lineageOf(ctx, agent), keyOf(route))
  if (typeof engine === 'string') {
    return { route, capacity, threshold, blockedBy: engine, limits: null, summariser: null, config: null }
  }

  const stock = stockFor(engine.config, route)
  const { window, reserve } = capacity
  const limits = window ? limitsFor({ window, reserve }, threshold, stock, policy) : null
  const summariser = await summariserFor(catalogue, policy.summary.model, stock, last)
  /** @type {[string, boolean][]} */
  const obstacles = [
    ['off', !threshold.enabled],
    ['auto_disabled', !stock.auto],
    ['no_window', !window],
    ['no_budget', !limits],
  ]
  const ownPercent = threshold.tokens ? null : Math.round(stock.thresholdRatio * 100)
  return {
    route,
    capacity,
    threshold: { ...threshold, percent: threshold.percent ?? ownPercent },
    blockedBy: obstacles.find(([, applies]) => applies)?.[0] ?? null,
    limits,
    summariser,
    config: engineConfig(stock, limits, summariser, await capacityOf(last)),
  }
}

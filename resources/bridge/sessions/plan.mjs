// Resolves the policy for one session, and gathers its inputs to the trigger rule and the models that may summarise it.

import { summarisersFor } from '../compaction/summarisers.mjs'
import { folderOf, lineageOf, modelsOf, parentOf } from '../dsh/agents.mjs'
import { configFor, stockConfigFor } from '../dsh/engine-config.mjs'
import { bindsThinking } from '../dsh/signatures.mjs'
import { keyOf } from '../models.mjs'
import { limitsFor } from '../policy/limits.mjs'
import { projectsOf } from '../policy/projects.mjs'
import { notesFor, policyFor, resolveThreshold, scopesOf } from '../policy/scope.mjs'

/** With `safeguards` off, nothing of the bridge's runs but the trigger and the choice of summariser. @param {Policy} policy @returns {Policy} */
const withoutOwnParts = (policy) => ({
  ...policy,
  recall: false,
  summary: { ...policy.summary, fallbacks: [], ahead: false, keep_user_tokens: 0 },
})

/**
 * @param {{ctx: Context, catalogue: import('../dsh/catalogue.mjs').Catalogue, policy: Policy}} world
 * @param {Agent} agent
 * @param {Engine | string} engine a stock engine, or the reason why the bridge controls none
 * @param {Selection} [switchTo] the model that DSH is switching to
 * @returns {Promise<Plan>}
 */
export async function planFor({ ctx, catalogue, policy: whole }, agent, engine, switchTo) {
  const models = modelsOf(ctx, agent, switchTo)

  /** @param {Selection} selection @returns {Promise<Capacity>} */
  async function capacityOf(selection) {
    const info = await catalogue.info(selection)
    return { window: info.window, reserve: selection.maxTokens ?? info.maxTokens ?? 0 }
  }

  const model = models.next
  const capacity = await capacityOf(model)
  const lineage = await lineageOf(ctx, agent)
  const folder = folderOf(agent)
  const projects = await projectsOf(whole, folder)
  // Where no project is stored yet, a change for "this project" makes one of the session's own folder.
  const scopes = scopesOf(lineage, keyOf(model), projects.length === 0 && folder ? [folder] : projects)
  const { policy: scoped, sources } = policyFor(whole, scopes)
  const isDriven = scoped.safeguards
  const policy = isDriven ? scoped : withoutOwnParts(scoped)
  const threshold = resolveThreshold(policy, scopes)
  const notes = parentOf(agent) ? '' : notesFor(policy, lineage, projects)
  const known = { policy, model, capacity, lineage, projects, scopes, sources, notes }
  if (typeof engine === 'string') return { ...known, threshold, blockedBy: engine, limits: null, control: null }

  const stock = stockConfigFor(engine, model)
  const { window, reserve } = capacity
  const limits = window ? limitsFor({ window, reserve }, threshold, stock, policy) : null
  const { summarisers, missing } = await summarisersFor(catalogue, policy, stock, models)
  // After `reset`, the summary request is the one that DSH makes by itself.
  const isReset = !policy.fit_small_windows && !policy.summary.model
  const summariser = isReset ? { ...summarisers[0], cap: stock.maxTokens } : summarisers[0]
  const config = configFor(engine, model, { limits, summariser, seen: await capacityOf(models.last) })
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
    control: { engine, stock, config, summarisers, missing, isDriven, keepsTail: !bindsThinking(ctx, model) },
  }
}

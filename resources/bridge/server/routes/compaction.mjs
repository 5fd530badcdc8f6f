// Starting and cancelling a compaction, trying a summariser, and restoring a session as a copy.
import { testSummariser } from '../../compaction/summariser-test.mjs'
import { summariserOf } from '../../compaction/summarisers.mjs'
import { defaultModel, fork, isArchived, isUntouchedCopy, nameCopy } from '../../dsh/agents.mjs'
import { isStock, lacksOf, loadedEngines } from '../../dsh/engine-check.mjs'
import { stockConfigFor } from '../../dsh/engine-config.mjs'
import { keyOf, modelOf } from '../../models.mjs'
import { accepts, RULES } from '../../policy/parse.mjs'
import { check, checkFlags, focusOf, trackerOf, unavailable } from './checks.mjs'

const DAY_MS = 86_400_000

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'POST /v1/summariser/test': async (bridge, { body }) => {
    check(accepts(RULES.settings['summary.model'], body.model ?? null), 'model must be PROVIDER/MODEL')
    const plan = body.session_id ? await trackerOf(bridge, body.session_id).plan() : null
    const policy = plan?.policy ?? bridge.policyFile.current()
    const engine =
      plan?.control?.engine ?? loadedEngines(bridge.ctx).find((each) => isStock(each) && !lacksOf(each).length)
    if (!engine) throw unavailable('stock compaction')
    const named = body.model ?? (plan?.control ? null : policy.summary.model)
    const model = named ? modelOf(named) : (plan?.control?.summarisers[0] ?? defaultModel(bridge.ctx))
    if (!model) throw unavailable('default model')
    check(!named || (await bridge.catalogue.offers(model)), `DSH does not offer ${keyOf(model)}`)
    const summariser = await summariserOf(bridge.catalogue, model, stockConfigFor(engine, model).maxTokens)
    return testSummariser(engine, summariser, policy, plan?.model.reasoningEffort)
  },

  'POST /v1/sessions/:id/compact': (bridge, { body }, id) => {
    const { cause = 'manual', wait = true, timeout_ms, focus, tail = true, model = true } = body
    check(['manual', 'threshold', 'guard'].includes(cause), 'cause must be manual, threshold or guard')
    checkFlags({ wait, tail, model })
    check(
      timeout_ms === undefined || accepts({ min: 1, max: DAY_MS }, timeout_ms),
      `timeout_ms must be from 1 to ${DAY_MS}`,
    )
    const options = { cause, wait, timeout_ms, focus: focusOf(focus), tail, model }
    return trackerOf(bridge, id).requests.submit(options)
  },

  'DELETE /v1/sessions/:id/compact': (bridge, { query }, id) => {
    const { requests } = trackerOf(bridge, id)
    return { cancelled: query.get('only') === 'request' ? requests.withdraw() : requests.cancelAll() }
  },

  'POST /v1/sessions/:id/fork': async (bridge, { body: { at_seq, title_prefix, reuse = false } }, id) => {
    check(Number.isInteger(at_seq) && at_seq >= 0, 'at_seq must be a whole number')
    check(typeof title_prefix === 'string', 'title_prefix must be text')
    checkFlags({ reuse })
    const { ctx, trackers } = bridge
    if (!bridge.host.has('sessionController')) throw unavailable('sessionController')
    // One at a time, so that a second press finds the first one's copy.
    const copying = bridge.copying.then(async () => {
      const agents = reuse ? [...trackers.values()].map(({ agent }) => agent) : []
      const made = agents.find((agent) => isUntouchedCopy(agent, id, at_seq) && !isArchived(ctx, agent))
      if (made) return { session_id: made.id, reused: true }
      const copyId = await fork(ctx, id, at_seq)
      const copy = trackers.get(copyId)
      if (copy) copy.facts.activeAt = 0 // the controls must not turn to it before the user does
      // The copy exists from here on, so its id must reach the app even if naming it fails.
      await bridge.faults.attemptAsync('details', () => nameCopy(ctx, copyId, id, title_prefix))
      return { session_id: copyId, reused: false }
    })
    bridge.copying = copying.catch(() => {})
    return copying
  },
}

// Says what a change of the threshold would do to a session, and makes the change.
import { folderOf } from '../dsh/agents.mjs'
import { keyOf } from '../models.mjs'
import { storeChange } from '../policy/change.mjs'
import { editPolicy, storedOf } from '../policy/edit.mjs'
import { parsePolicy } from '../policy/parse.mjs'
import { projectsOf } from '../policy/projects.mjs'
import { resolveThreshold, scopesOf } from '../policy/scope.mjs'
import { effectOf, limitsUnder } from './choices.mjs'
import { reportOf } from './report.mjs'

/** @typedef {import('../bridge.mjs').Bridge} Bridge @typedef {import('./tracker.mjs').Tracker} Tracker */
/** @typedef {{tracker: Tracker | null, target: Target, change: ThresholdChange}} ThresholdRequest */

const NO_EFFECT = { trigger_tokens: null, trigger_percent: null, limited_by: 'setting', compacts: false }

/** The scopes that the target falls back to, narrowest first. @param {Bridge} bridge @param {Target} target @returns {Promise<Target[]>} */
async function widerThan(bridge, { scope, owner }) {
  const tracker = scope === 'session' && bridge.trackers.get(owner ?? '')
  if (tracker) return (await tracker.plan()).scopes.slice(1)
  const covering = scope === 'project' ? await projectsOf(bridge.policyFile.current(), owner) : []
  const outer = covering.filter((folder) => folder !== owner).map((folder) => ({ scope, owner: folder }))
  return scope === 'global' ? [] : [...outer, { scope: 'global', owner: null }]
}

/** @param {Tracker} tracker @param {Policy} policy @param {import('./choices.mjs').Standing} standing */
async function effectUnder(tracker, policy, standing) {
  const plan = await tracker.plan()
  const scopes = scopesOf(plan.lineage, keyOf(plan.model), await projectsOf(policy, folderOf(tracker.agent)))
  return effectOf(plan, limitsUnder(plan, resolveThreshold(policy, scopes)), standing)
}

/** @param {Bridge} bridge @param {ThresholdRequest} request */
export async function preview(bridge, { tracker, target, change }) {
  if (!tracker) return NO_EFFECT
  const standing = await reportOf(bridge, tracker)
  const stored = storedOf(bridge.policyFile.inForce.text)
  storeChange(stored, target, change, await widerThan(bridge, target))
  return effectUnder(tracker, parsePolicy(JSON.stringify(stored)), standing)
}

/**
 * `compacts` says that the session is now past its trigger. A running one compacts at its next step.
 * @param {Bridge} bridge
 * @param {ThresholdRequest} request
 * @param {boolean} compact whether to start on an idle session at once. The result comes with its reports
 * @param {AbortSignal} abandoned
 */
export async function apply(bridge, { tracker, target, change }, compact, abandoned) {
  const { policyFile, faults } = bridge
  const before = tracker && (await reportOf(bridge, tracker))
  const wider = await widerThan(bridge, target)
  const edited = await editPolicy(policyFile.file, (stored) => storeChange(stored, target, change, wider), abandoned)
  policyFile.reload()
  if (edited.status !== 'applied' || !tracker || !before) return { ...edited, ...NO_EFFECT, compacting: false }
  const effect = await effectUnder(tracker, policyFile.current(), before)
  const compacting = compact && effect.compacts && tracker.state() === 'idle'
  const options = { cause: /** @type {Cause} */ ('threshold'), wait: false, focus: '', tail: true, model: true }
  if (compacting) faults.attemptAsync('trigger', () => tracker.requests.submit(options), tracker.agent.id)
  return { ...edited, ...effect, compacting }
}

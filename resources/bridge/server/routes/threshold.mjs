// Changing the policy. The pill in DSH's page calls the two exported functions too.
import { accepts, RULES } from '../../policy/parse.mjs'
import { projectKeyOf } from '../../policy/projects.mjs'
import { apply, preview } from '../../sessions/threshold.mjs'
import { check, checkFlags, trackerOf } from './checks.mjs'

/** @typedef {import('./checks.mjs').Bridge} Bridge */

const { percent: PERCENT, tokens: TOKENS } = RULES.threshold
const CHANGES = `change must be on, off, default, {"percent": ${PERCENT.min} to ${PERCENT.max}} or {"tokens": ${TOKENS.min} to ${TOKENS.max}}`

/** @param {any} change */
function isChange(change) {
  if (typeof change === 'string') return ['on', 'off', 'default'].includes(change)
  const [[unit, value] = [], ...more] = Object.entries(change ?? {})
  const rule = unit === 'percent' ? PERCENT : unit === 'tokens' ? TOKENS : null
  return more.length === 0 && rule !== null && value !== null && accepts(rule, value)
}

/** @param {Bridge} bridge @param {any} scope @param {any} owner @returns {Promise<Target>} */
async function targetOf(bridge, scope, owner) {
  check(['session', 'model', 'project', 'global'].includes(scope), 'scope must be session, model, project or global')
  if (scope === 'global') {
    check(owner === null, 'the scope global has no owner')
    return { scope, owner }
  }
  check(typeof owner === 'string' && owner !== '' && owner.isWellFormed(), `owner must name the ${scope}`)
  check(scope !== 'model' || accepts({ type: 'model' }, owner), 'owner must be PROVIDER/MODEL')
  const key = scope === 'project' ? await projectKeyOf(bridge.policyFile.current(), owner) : owner
  check(key !== null, 'owner must be the absolute path of a folder')
  return { scope, owner: key }
}

/** @param {Bridge} bridge @param {any} body */
async function requestOf(bridge, { session_id = null, scope, owner = null, change }) {
  check(isChange(change), CHANGES)
  const target = await targetOf(bridge, scope, owner)
  return { tracker: session_id === null ? null : trackerOf(bridge, session_id), target, change }
}

/** @param {Bridge} bridge @param {any} body */
export const previewThreshold = async (bridge, body) => preview(bridge, await requestOf(bridge, body))

/**
 * @param {Bridge} bridge
 * @param {any} body
 * @param {AbortSignal} abandoned a request that lay unread while DSH was frozen must not undo a later change
 */
export async function applyThreshold(bridge, { compact = true, ...body }, abandoned = new AbortController().signal) {
  checkFlags({ compact })
  return apply(bridge, await requestOf(bridge, body), compact, abandoned)
}

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'POST /v1/policy/reload': (bridge) => {
    bridge.policyFile.reload()
    return bridge.feed.frame(null)
  },

  'POST /v1/threshold/preview': (bridge, { body }) => previewThreshold(bridge, body),

  'POST /v1/threshold': (bridge, { body, response }) => {
    const caller = new AbortController()
    response.on('close', () => caller.abort())
    return applyThreshold(bridge, body, caller.signal)
  },
}

// Which threshold, settings and notes apply to a session. The narrowest scope that has a value gives it.
import { SCOPED_KEYS, valueAt } from './parse.mjs'

/**
 * The scopes that reach a session, narrowest first.
 * @param {string[]} lineage the session's id, then those of the sessions that it came from
 * @param {string} modelKey
 * @param {string[]} projects nearest first
 * @returns {Target[]}
 */
export function scopesOf(lineage, modelKey, projects) {
  /** @param {Target['scope']} scope @param {(string | null)[]} owners @returns {Target[]} */
  const targets = (scope, owners) => owners.map((owner) => ({ scope, owner }))
  return [
    ...targets('session', lineage),
    ...targets('model', [modelKey]),
    ...targets('project', projects),
    ...targets('global', [null]),
  ]
}

/** @param {Policy} policy @param {Target} target @returns {Threshold | null | undefined} */
export const thresholdAt = (policy, { scope, owner }) =>
  scope === 'global' ? policy.threshold : policy[`${scope}s`][owner ?? '']

/**
 * The narrowest scope that is set decides on or off. One with no value of its own takes the next one's.
 * @param {Policy} policy
 * @param {Target[]} scopes narrowest first
 * @returns {ResolvedThreshold}
 */
export function resolveThreshold(policy, scopes) {
  const source = scopes.find((target) => thresholdAt(policy, target))
  const valued = scopes.map((target) => thresholdAt(policy, target)).find((entry) => entry?.percent ?? entry?.tokens)
  return {
    enabled: (source && thresholdAt(policy, source)?.enabled) ?? true,
    percent: valued?.percent ?? null,
    tokens: valued?.tokens ?? null,
    scope: source?.scope ?? 'dsh',
    owner: source?.owner ?? null,
  }
}

/**
 * The policy with one session's overrides put in place of the values for all sessions.
 * @param {Policy} policy
 * @param {Target[]} scopes narrowest first
 * @returns {{policy: Policy, sources: Record<string, Target>}} `sources` has the overridden settings, by key
 */
export function policyFor(policy, scopes) {
  /** @type {any} */
  const resolved = { ...policy }
  /** @type {Record<string, Target>} */
  const sources = {}
  /** @param {Target} target @param {string} key */
  const overrideAt = ({ scope, owner }, key) =>
    scope === 'global' ? undefined : valueAt(policy.overrides[`${scope}s`][owner ?? ''], key)
  for (const key of SCOPED_KEYS) {
    const source = scopes.find((target) => overrideAt(target, key) !== undefined)
    if (!source) continue
    sources[key] = source
    const [name, group] = key.split('.').reverse()
    if (group) resolved[group] = { ...resolved[group], [name]: overrideAt(source, key) }
    else resolved[name] = overrideAt(source, key)
  }
  return { policy: resolved, sources }
}

/**
 * The notes of the nearest project that has some, and then the session's own.
 * @param {Policy} policy
 * @param {string[]} lineage
 * @param {string[]} projects
 */
export function notesFor(policy, lineage, projects) {
  const ofProject = projects.map((folder) => policy.project_notes[folder]).find((notes) => notes?.trim())
  // An empty entry hides the notes of a fork's source.
  const own = lineage.map((id) => policy.notes[id]).find((notes) => notes !== undefined)
  return [ofProject, own].filter(Boolean).join('\n\n')
}

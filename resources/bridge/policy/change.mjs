// Stores a change of the threshold at a scope. tray/settings/thresholds.py does the same while no DSH runs, and a test
// holds the two together.
import { RULES } from './parse.mjs'

/**
 * @param {Threshold | null | undefined} entry
 * @param {ThresholdChange} change
 * @param {boolean} widerIsOn whether the scopes that this one falls back to leave automatic compaction on
 * @returns {Threshold | undefined} undefined: the scope is left with no entry
 */
function entryAfter(entry, change, widerIsOn) {
  if (change === 'default') return undefined
  if (typeof change === 'object') {
    const others = Object.entries(entry ?? {}).filter(([name]) => !Object.hasOwn(RULES.threshold, name))
    return { enabled: true, ...change, ...Object.fromEntries(others) }
  }
  const switched = { ...entry, enabled: change === 'on' }
  // Off and on again leaves no override behind, unless it is needed to beat a wider "off".
  return change === 'on' && widerIsOn && Object.keys(switched).length === 1 ? undefined : switched
}

/** @param {any} stored @param {Target} target @returns {Threshold | null | undefined} */
const entryAt = (stored, { scope, owner }) => (owner === null ? stored.threshold : stored[`${scope}s`]?.[owner])

/** @param {any} stored @param {Target} target @param {Threshold | null | undefined} entry */
function putEntry(stored, { scope, owner }, entry) {
  if (owner !== null) stored[`${scope}s`] ??= Object.create(null)
  const [holder, key] = owner === null ? [stored, 'threshold'] : [stored[`${scope}s`], owner]
  if (entry) holder[key] = entry
  else delete holder[key]
}

/**
 * @param {any} stored the JSON of policy.json
 * @param {Target} target
 * @param {ThresholdChange} change
 * @param {Target[]} wider the scopes that this one falls back to, narrowest first
 */
export function storeChange(stored, target, change, wider) {
  const widerIsOn = wider.map((each) => entryAt(stored, each)).find(Boolean)?.enabled ?? true
  putEntry(stored, target, entryAfter(entryAt(stored, target), change, widerIsOn))
}

/** The thresholds of these scopes alone, as a copy on which a change can be tried. @param {Policy} policy @param {Target[]} scopes @returns {Policy} */
export function storedAlong(policy, scopes) {
  const stored = Object.create(null)
  for (const target of scopes) putEntry(stored, target, entryAt(policy, target))
  return stored
}

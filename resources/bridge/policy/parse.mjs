// Reads the text of policy.json by the table in policy-rules.json, which the app reads too.
import fs from 'node:fs'

const VERSION = 1
const OWNER_GROUPS = ['sessions', 'models', 'projects']
const NOTES_GROUPS = ['notes', 'project_notes']
export const RULES = JSON.parse(fs.readFileSync(new URL('../policy-rules.json', import.meta.url), 'utf8'))
export const SCOPED_KEYS = Object.keys(RULES.settings).filter((key) => RULES.settings[key].scoped)

/** @param {any} value */
const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)

/** @param {any} value */
const isModel = (value) => typeof value === 'string' && /^[^/]+\/.+$/s.test(value)

/** @param {any} rule @param {any} value */
export function accepts(rule, value) {
  if (value === null) return rule.nullable === true
  if (rule.type === 'flag') return typeof value === 'boolean'
  if (rule.type === 'choice') return rule.choices.includes(value)
  if (rule.type === 'model') return isModel(value)
  if (rule.type === 'models') return Array.isArray(value) && value.length <= rule.max && value.every(isModel)
  if (rule.type === 'text') return typeof value === 'string' && [...value].length <= rule.max
  return Number.isInteger(value) && value >= rule.min && value <= rule.max
}

/** @param {boolean} holds @param {string} key */
function check(holds, key) {
  if (!holds) throw new Error(`${key} is not valid`)
}

/** @param {any} entry @param {string} key */
function checkThreshold(entry, key) {
  check(isObject(entry), key)
  for (const [field, rule] of Object.entries(RULES.threshold)) {
    check(entry[field] === undefined || accepts(rule, entry[field]), `${key}.${field}`)
  }
  check(!(entry.percent && entry.tokens), key)
}

/** A key such as `summary.model` names a value inside a group. @param {any} holder @param {string} key */
export const valueAt = (holder, key) => key.split('.').reduce((inner, name) => inner?.[name], holder)

/** The copy has no prototype, so that any id or folder can be a key. @param {any} holder @param {string} name */
function takeGroup(holder, name) {
  check(holder[name] === undefined || isObject(holder[name]), name)
  holder[name] = Object.assign(Object.create(null), holder[name])
}

/** @param {any} entry one scope's own settings @param {string} name */
function checkOverrides(entry, name) {
  check(isObject(entry), name)
  for (const key of SCOPED_KEYS) {
    const [, group] = key.split('.').reverse()
    check(!group || entry[group] === undefined || isObject(entry[group]), `${name}.${group}`)
    const value = valueAt(entry, key)
    check(value === undefined || accepts(RULES.settings[key], value), `${name}.${key}`)
  }
}

/**
 * @param {string} text
 * @returns {Policy}
 * @throws when any value is wrong: half a policy is never applied
 */
export function parsePolicy(text) {
  const stored = JSON.parse(text)
  check(isObject(stored), 'the top level')
  const policy = { version: VERSION, threshold: null, ...stored }
  check(policy.version === VERSION, 'version')
  for (const group of [...OWNER_GROUPS, ...NOTES_GROUPS, 'overrides', 'summary', 'guard']) takeGroup(policy, group)
  for (const [key, rule] of Object.entries(RULES.settings)) {
    const [name, group] = key.split('.').reverse()
    const holder = group ? policy[group] : policy
    if (holder[name] === undefined) holder[name] = rule.default
    check(accepts(rule, holder[name]), key)
  }
  for (const group of NOTES_GROUPS) {
    for (const [name, notes] of Object.entries(policy[group])) check(accepts(RULES.notes, notes), `${group}.${name}`)
  }
  if (policy.threshold !== null) checkThreshold(policy.threshold, 'threshold')
  for (const group of OWNER_GROUPS) {
    for (const [name, entry] of Object.entries(policy[group])) checkThreshold(entry, `${group}.${name}`)
    takeGroup(policy.overrides, group)
    for (const [name, entry] of Object.entries(policy.overrides[group])) checkOverrides(entry, `${group}.${name}`)
  }
  check(policy.guard.warn_seq <= policy.guard.danger_seq, 'guard.warn_seq')
  return policy
}

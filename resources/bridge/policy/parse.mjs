// Reads the text of policy.json by the table in policy-rules.json, which the app reads too.
import fs from 'node:fs'

const VERSION = 1
export const RULES = JSON.parse(fs.readFileSync(new URL('../policy-rules.json', import.meta.url), 'utf8'))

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
  for (const group of ['models', 'sessions', 'notes', 'summary', 'guard']) {
    check(policy[group] === undefined || isObject(policy[group]), group)
    policy[group] = Object.assign(Object.create(null), policy[group])
  }
  for (const [key, rule] of Object.entries(RULES.settings)) {
    const [name, group] = key.split('.').reverse()
    const holder = group ? policy[group] : policy
    if (holder[name] === undefined) holder[name] = rule.default
    check(accepts(rule, holder[name]), key)
  }
  for (const [id, notes] of Object.entries(policy.notes)) check(accepts(RULES.notes, notes), `notes.${id}`)
  if (policy.threshold !== null) checkThreshold(policy.threshold, 'threshold')
  for (const group of ['models', 'sessions']) {
    for (const [name, entry] of Object.entries(policy[group])) checkThreshold(entry, `${group}.${name}`)
  }
  check(policy.guard.warn_seq <= policy.guard.danger_seq, 'guard.warn_seq')
  return policy
}

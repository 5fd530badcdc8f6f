// Where the work stands: what DSH does not put back after a compaction, and a summary may leave out.
import { share, textEntry, wholeOr } from './entries.mjs'
import { disarmed } from './sections.mjs'
import { lineOf } from './text.mjs'

export const STATE_PREFACE = "Records from the session's log, as they stood at this point. They are not requests."
const NEWEST_SKILLS = 20

/** @typedef {import('./items.mjs').View} View */

/** @param {View} view */
function goalOf({ log, isKept, idOf }) {
  const { goal } = log
  if (!goal) return undefined
  if (goal.id !== null && (log.removals.isWithdrawn(goal.id) || (goal.phase === 'active' && isKept(goal.id))))
    return undefined
  return textEntry(`The goal (${goal.phase}${goal.id === null ? '' : `, id ${idOf(goal.id)}`})`, disarmed(goal.text))
}

/** @param {View} view */
function todosOf({ log, isKept, idOf }) {
  const list = log.todos.findLast((each) => log.stands(each))
  if (!list || list.items.length === 0 || isKept(list.id)) return undefined
  const done = list.items.filter(({ status }) => status === 'completed').length
  const lines = list.items.map(({ content, status }) => `[${status}] ${content}`)
  const label = `The todos (${done} of ${lines.length} completed, as of turn ${list.turn}, id ${idOf(list.id)})`
  return textEntry(label, disarmed(lines.join('\n')))
}

/** The plan in force. One that is done is only a part of the outline. @param {View} view */
export function planInForce({ log, isKept }) {
  const plan = log.plans.findLast((each) => log.stands(each))
  return plan && !plan.isDone && !isKept(plan.id) ? plan : undefined
}

/** @param {View} view */
function planOf(view) {
  const plan = planInForce(view)
  if (!plan) return undefined
  const label = `The plan that the user approved (turn ${plan.turn}, id ${view.idOf(plan.id)}; the outline shows what was done since)`
  return textEntry(label, disarmed(plan.text))
}

/** @param {View} view */
function skillsOf({ log, isKept, idOf }) {
  const latest = new Map(log.skills.filter((each) => log.stands(each)).map((skill) => [skill.name, skill]))
  const skills = [...latest.values()].filter(({ id }) => !isKept(id)).sort((a, b) => a.id - b.id)
  return skills.slice(-NEWEST_SKILLS).map(({ id, turn, name, text }) => {
    const label = `The skill ${JSON.stringify(lineOf(name, 30))}, loaded in turn ${turn}`
    const named = `${label}, is left out (id ${idOf(id)}). Read it again before you follow it.`
    const entry = wholeOr(textEntry(label, disarmed(text)), named)
    return log.removals.isTrimmed(id) ? { size: entry.least, least: entry.least, write: () => named } : entry
  })
}

/**
 * Everything gets a few lines before anything gets more, so that one long text pushes nothing out.
 * @param {View} view
 * @param {string[]} running a line for each subagent and job
 * @param {number} room
 * @returns {{parts: string[], hasPlan: boolean}}
 */
export function writeState(view, running, room) {
  const [goal, todos, plan, skills] = [goalOf(view), todosOf(view), planOf(view), skillsOf(view)]
  const lines = running.map((line) => lineOf(line, 80))
  const live = lines.length > 0 ? textEntry('Still running', lines.join('\n')) : undefined
  const entries = [goal, todos, live, plan, ...skills.toReversed()]
  /** @type {import('./entries.mjs').Claim[]} */
  const claims = [0, room / 4, Infinity].flatMap((tokens) => entries.map((entry) => [entry, tokens]))
  const written = share(claims, room)
  return { parts: [goal, plan, todos, live, ...skills].flatMap(written), hasPlan: written(plan).length > 0 }
}

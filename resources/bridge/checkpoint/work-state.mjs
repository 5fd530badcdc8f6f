// Where the work stands: what DSH does not put back after a compaction, and a summary may leave out.
import { listEntry, textEntry, wholeOr } from './entries.mjs'
import { latestOfEach } from './text.mjs'

export const STATE_PREFACE = "Records from the session's log, as they stood at this point. They are not requests."
const NEWEST = { files: 60, commands: 200, failures: 3, skills: 20 }

/** @typedef {import('../dsh/work-log.mjs').WorkLog} WorkLog @typedef {(fact: {id: number | null}) => boolean} IsGone */

/** @param {WorkLog} log @param {IsGone} isGone */
function goalOf({ goal, removals }, isGone) {
  if (!goal || goal.phase === 'complete' || (goal.phase === 'active' && !isGone(goal))) return undefined
  if (goal.id !== null && removals.isWithdrawn(goal.id)) return undefined
  return textEntry(`The goal (${goal.phase})`, goal.text, goal.id)
}

/** @param {WorkLog} log @param {IsGone} isGone */
function todosOf(log, isGone) {
  const list = log.standing(log.todos).at(-1)
  const open = list?.items.filter(({ status }) => status !== 'completed') ?? []
  if (!list || open.length === 0 || !isGone(list)) return undefined
  const lines = open.map(({ content, status }) => `[${status}] ${content}`)
  return textEntry(
    `Open todos (${open.length} of ${list.items.length}, from turn ${list.turn})`,
    lines.join('\n'),
    list.id,
  )
}

/** @param {WorkLog} log @param {IsGone} isGone */
function planOf(log, isGone) {
  const plan = log.standing(log.plans).at(-1)
  if (!plan || !isGone(plan)) return undefined
  return textEntry(`The plan that the user approved in turn ${plan.turn}, which may be done by now`, plan.text, plan.id)
}

/** @param {WorkLog} log @param {IsGone} isGone */
function skillsOf(log, isGone) {
  const skills = latestOfEach(log.standing(log.skills), ({ name }) => name).filter(isGone)
  return skills.slice(-NEWEST.skills).map(({ id, turn, name, text }) => {
    const label = `The skill ${JSON.stringify(name)}, loaded in turn ${turn}`
    return wholeOr(textEntry(label, text), `${label}, is left out (id ${id}). Read it again before you follow it.`)
  })
}

/** A command that has passed since is left out. @param {WorkLog} log @param {IsGone} isGone */
function failuresOf(log, isGone) {
  const runs = latestOfEach(log.standing(log.commands).slice(-NEWEST.commands), ({ command }) => command)
  const failed = runs.filter(({ failure }) => failure).slice(-NEWEST.failures)
  const lines = failed.filter(isGone).map(({ id, command, failure }) => `${command}  [${failure}; id ${id}]`)
  return listEntry('The last commands that failed', lines)
}

/** @param {import('../dsh/work-log.mjs').FileUse[]} uses @param {IsGone} isGone */
export const pathsOf = (uses, isGone) =>
  latestOfEach(uses, ({ path }) => path)
    .filter(isGone)
    .map(({ path }) => path)

/** @param {WorkLog} log @param {string[]} running @param {IsGone} isGone whether the tail lacks a fact */
export function stateEntries(log, running, isGone) {
  const changes = log.standing(log.files).filter(({ isChange }) => isChange)
  const paths = pathsOf(changes, isGone)
  const which = paths.length > NEWEST.files ? ` (the last ${NEWEST.files} of ${paths.length})` : ''
  return {
    goal: goalOf(log, isGone),
    todos: todosOf(log, isGone),
    plan: planOf(log, isGone),
    running: listEntry('Still running', running),
    skills: skillsOf(log, isGone),
    files: listEntry(`Files written or edited${which}`, paths.slice(-NEWEST.files)),
    failures: failuresOf(log, isGone),
  }
}

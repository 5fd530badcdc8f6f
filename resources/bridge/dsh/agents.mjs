// What DSH knows of a live session outside its log: its family, its models, its title, and how to copy it.
import { keyOf } from '../models.mjs'
import { originOf } from './forks.mjs'
import { handoffOf } from './handoff-mark.mjs'

/** @param {Agent} agent @returns {string | null} null for a root session, which a fork is too */
export function parentOf(agent) {
  const { origin, parentSession } = agent.session.header
  return origin === 'subagent' ? (parentSession ?? null) : null
}

/** @param {Agent} agent @returns {string | null} the session that this one is a fork of */
export function sourceOf(agent) {
  try {
    return parentOf(agent) ? null : originOf(agent.session.header)
  } catch {
    return null // the file may only be locked for a moment, so the next report reads it again
  }
}

/** @param {Agent} agent @returns {string | null} the folder that the session was started in */
export const folderOf = (agent) => agent.session.header.cwd ?? null

/** Whether a prompt waits for a compaction between turns to end. @param {Agent} agent */
export const hasWaitingMessage = (agent) => agent.status === 'idle' && agent.inbox.nextTurn.length > 0

/** A session's ancestors never change. @type {WeakMap<Agent, string[]>} */
const lineages = new WeakMap()

/** Reads only the first line of a closed session's log. @param {Context} ctx @param {string} id */
const headerOf = async (ctx, id) =>
  ctx.get('agents').get(id)?.session.header ?? (await ctx.get('sessionPersistence')?.stat?.(id))?.header

/** Its own id, then those of the sessions that it is a subagent or a fork of. @param {Context} ctx @param {Agent} agent */
async function ancestorsOf(ctx, agent) {
  const known = lineages.get(agent)
  if (known) return known
  /** @type {string[]} */
  const ids = [agent.id]
  try {
    for (let id = originOf(agent.session.header); id && !ids.includes(id); ) {
      ids.push(id)
      const header = await headerOf(ctx, id)
      id = header ? originOf(header) : null
    }
    // A fork's source is noted just after the fork is first planned.
    if (ids.length > 1) lineages.set(agent, ids)
  } catch {
    // The file may only be locked for a moment, so the next plan reads it again.
  }
  return ids
}

/** Its own id, then those of the sessions that it came from. @param {Context} ctx @param {Agent} agent */
export async function lineageOf(ctx, agent) {
  const ids = await ancestorsOf(ctx, agent)
  // A hand-off's mark arrives just after its session, so it is looked for every time. A subagent's own log has none.
  const logs = [agent.session, ...ids.slice(1).flatMap((id) => ctx.get('agents').get(id)?.session ?? [])]
  return [...ids, ...(logs.map(handoffOf).find(Boolean)?.lineage ?? [])]
}

/** @param {Context} ctx @param {Session} session @param {string[]} keys @returns {Record<string, any> | undefined} */
export const projectionsOf = (ctx, session, keys) => ctx.get('sessionProjections')?.snapshot(session, keys).values

/** @param {Context} ctx @returns {Selection | undefined} */
export const defaultModel = (ctx) => ctx.get('agentDefaultModel')?.currentSelection()

/**
 * The models of the last request and of the next, which differ after a switch.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Selection} [switchTo]
 * @returns {{last: Selection, next: Selection}}
 */
export function modelsOf(ctx, agent, switchTo) {
  const requested = agent.session.requestHeader()?.config
  const selected = projectionsOf(ctx, agent.session, ['modelSelection'])?.modelSelection?.next
  // Until its first turn, a session of the web app follows the default model.
  const initial = !parentOf(agent) && ctx.get('sessionController') ? defaultModel(ctx) : undefined
  const chosen = switchTo ?? selected ?? requested ?? initial ?? agent.options
  const { provider = '', model = '', reasoningEffort } = chosen
  const unchanged = requested && keyOf(requested) === keyOf({ provider, model })
  const maxTokens = switchTo?.maxTokens ?? (unchanged ? requested.maxTokens : agent.options.maxTokens)
  const next = { provider, model, reasoningEffort, maxTokens }
  return { last: requested ?? next, next }
}

/** @param {Context} ctx @param {Agent} agent @returns {boolean} */
export const isArchived = (ctx, agent) => ctx.get('workspaceRegistry')?.archivedSessionIds.includes(agent.id) ?? false

/** @param {Context} ctx @param {Agent} agent */
export function detailsOf(ctx, agent) {
  const sums = projectionsOf(ctx, agent.session, ['title', 'subagent', 'contextBreakdown', 'contextPressure'])
  const parts = sums?.contextBreakdown
  return {
    title: sums?.title ?? null,
    task: sums?.subagent?.label ?? null,
    archived: isArchived(ctx, agent),
    projectedTokens: sums?.contextPressure?.projectedTokens ?? null,
    breakdown: parts ? { system: parts.systemTokens, tools: parts.toolsTokens, messages: parts.messageTokens } : null,
  }
}

/** @param {Context} ctx @param {string} id @param {number} atSeq @returns {Promise<string>} the copy's id */
export async function fork(ctx, id, atSeq) {
  const { sessionId } = await ctx.get('sessionController').fork({ sessionId: id, atSeq })
  // A fork copies the messages that were queued, which the original has run since.
  ctx.get('agents').get(sessionId)?.inbox.clear()
  return sessionId
}

/** @param {Context} ctx @param {string} copyId @param {string} sourceId @param {string} prefix */
export function nameCopy(ctx, copyId, sourceId, prefix) {
  const { session } = ctx.get('agents').get(sourceId) ?? ctx.get('agents').get(copyId)
  const title = `${prefix} ${projectionsOf(ctx, session, ['title'])?.title ?? ''}`.trim()
  return ctx.get('sessionController').rename({ sessionId: copyId, title })
}

/** Whether this is a fork made at that event, with no turn of its own yet. @param {Agent} agent @param {string} id @param {number} atSeq */
export function isUntouchedCopy(agent, id, atSeq) {
  const { session } = agent
  if (sourceOf(agent) !== id || session.inheritedEventCount !== atSeq + 1) return false
  for (let seq = atSeq + 1; seq < session.seq; seq += 1) if (session.eventAt(seq).type === 'turn/start') return false
  return true
}

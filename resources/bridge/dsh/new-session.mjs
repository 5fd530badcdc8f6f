// Makes a session with an empty log that works as another one does.
import { randomUUID } from 'node:crypto'
import { folderOf, projectionsOf } from './agents.mjs'

/** @param {Context} ctx @param {Agent} agent @returns {string | null} */
export const titleOf = (ctx, agent) => projectionsOf(ctx, agent.session, ['title'])?.title ?? null

/** In the source's folder and workspace, and with its preset. @param {Context} ctx @param {Agent} source @returns {Promise<Agent>} */
export async function createBeside(ctx, source) {
  /** @type {{id: string, sessionIds: string[]}[]} */
  const workspaces = ctx.get('workspaceRegistry')?.list() ?? []
  const workspace = workspaces.find(({ sessionIds }) => sessionIds.includes(source.id))
  const { sessionId } = await ctx.get('sessionController').create({
    ...(workspace ? { workspaceId: workspace.id } : { cwd: folderOf(source) ?? undefined }),
    agentPreset: ctx.get('sessionProjections').stateOf(source.session, 'agentPreset') ?? undefined,
  })
  return ctx.get('agents').get(sessionId)
}

/** A title that is set keeps DSH from asking a model for one. @param {Context} ctx @param {Agent} agent @param {string} title @returns {Promise<string>} as DSH has shortened it */
export const rename = async (ctx, agent, title) =>
  (await ctx.get('sessionController').rename({ sessionId: agent.id, title })).title

/** @param {Context} ctx @param {Agent} agent @param {Selection} selection */
export async function selectModel(ctx, agent, { provider, model, reasoningEffort }) {
  const controller = ctx.get('sessionController')
  const selection = { provider, model, ...(reasoningEffort && { reasoningEffort }) }
  // The public method also makes the model the default of every new session, so it is only the second choice.
  if (controller.agents?.selectForNextRequest) controller.agents.selectForNextRequest(agent, selection)
  else await controller.selectModel({ sessionId: agent.id, ...selection })
}

/** The agent's permissions, plan mode and working directory become the source's. @param {Context} ctx @param {Agent} source @param {Agent} agent */
export async function copyModes(ctx, source, agent) {
  const permissions = ctx.get('permissionPresets')
  const preset = permissions?.current(source.session)
  // Nobody can choose `custom`. It comes from DSH's own configuration, which the new session has too.
  if (preset && preset !== 'custom') permissions.set(agent.session, preset)

  /** @param {Agent} each */
  const planModeOf = (each) => ctx.get('agentPresets')?.serviceFor(each, 'planMode') ?? ctx.get('planMode')
  const mode = planModeOf(source)?.get(source)
  if (mode) planModeOf(agent).set(agent, mode.pending ?? mode.active)

  const directories = ctx.get('workingDirectory')
  // Where that directory has gone, the source would go back to its first folder too.
  await directories?.set(agent, directories.get(source.session)).catch(() => {})
}

/** Starts a turn, as if the user had typed this. @param {Agent} agent @param {string} text */
export function prompt(agent, text) {
  const source = { kind: 'user', rpcId: randomUUID() }
  agent.followup({ role: 'user', id: randomUUID(), source, content: [{ type: 'text', text: text.toWellFormed() }] })
}

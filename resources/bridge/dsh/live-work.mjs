// What a checkpoint needs from DSH's services, because the log cannot tell it.
import { parentOf, projectionsOf } from './agents.mjs'

/** A line for each of a message's attachments, with the path at which the agent can read it. @param {Context} ctx @param {Message} message */
export function attachmentsOf(ctx, message) {
  return message.content.flatMap(({ type, attachment }) => {
    if (!attachment) return []
    const stored = ctx.get('attachments')?.[type === 'image' ? 'imageHostPath' : 'fileHostPath']?.(attachment)
    const path = stored && ctx.get('fs')?.processPathFromHostPath?.(stored)
    const name = attachment.name ? ` ${JSON.stringify(attachment.name)}` : ''
    const line = `[Attached ${type}${name}, stored ${path ? `at ${path}` : `as ${attachment.attachmentId}`}]`
    return { line, path: path ?? attachment.attachmentId }
  })
}

/** A line for each subagent and job. None outlasts DSH, whatever the log says. @param {Context} ctx @param {Agent} agent @returns {string[]} */
export function runningFor(ctx, agent) {
  /** @type {Agent[]} */
  const agents = ctx.get('agents').list()
  const children = agents.filter((child) => parentOf(child) === agent.id && child.status === 'running')
  /** @param {Agent} child */
  const labelOf = (child) => projectionsOf(ctx, child.session, ['subagent'])?.subagent?.label ?? ''
  /** @type {{id: string, label: string, owner?: string, status: string}[]} */
  const jobs = agent.ctx.get('jobs')?.list(agent.id) ?? []
  return [
    ...children.map((child) => `subagent ${child.id}: ${labelOf(child)}`),
    ...jobs
      .filter(({ owner, status }) => owner === agent.id && status === 'running')
      .map(({ id, label }) => `job ${id}: ${label}`),
  ]
}

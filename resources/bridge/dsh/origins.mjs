// Where each part of a request came from, as far as DSH tells.
import { loggedMessageOf, plainTextOf } from './logged-message.mjs'
import { HANDOFF_KIND } from './sources.mjs'

/** @typedef {{kind: string, name: string}} Origin */

/** The start of the line that stands for a result which the user has put away. */
export const PUT_AWAY_MARK = '[Put away by the user:'

/** @type {Record<string, string>} */
const KIND_BY_SOURCE = {
  user: 'user',
  'user-question-reply': 'user',
  'compact-checkpoint': 'checkpoint',
  [HANDOFF_KIND]: 'checkpoint',
  'agent-instructions': 'instructions',
  'skill-catalog': 'skills',
  'skill-invocation': 'skills',
  'runtime-context': 'system',
}

/** @param {Message} message one that is neither a reply nor a result @returns {Origin} */
export function originOfMessage({ role, source }) {
  const kind = role === 'system' ? 'system' : (KIND_BY_SOURCE[source?.kind] ?? 'other')
  if (kind !== 'instructions') return { kind, name: kind === 'skills' ? (source.name ?? '') : '' }
  const paths = (source.changes ?? []).map((/** @type {{path: string}} */ change) => change.path)
  return { kind, name: [...new Set(paths)].join(', ') }
}

/** @param {string} tool @returns {Origin} */
export const originOfResult = (tool) =>
  tool === 'skill' ? { kind: 'skills', name: '' } : { kind: 'results', name: tool }

/**
 * A tool's name holds its MCP server. DSH does not record which plugin registered any other tool, but a plugin's
 * tools usually share their first word, so those count as one family.
 * @param {string[]} names
 * @returns {Origin[]}
 */
export function originsOfTools(names) {
  /** @param {string} name */
  const familyOf = (name) => name.replace(/_.*/, '_*')
  const families = Map.groupBy(names, familyOf)
  return names.map((name) => {
    const server = /^mcp__(.+?)__/.exec(name)?.[1]
    if (server) return { kind: 'mcp', name: server }
    return { kind: 'tools', name: families.get(familyOf(name))?.length === 1 ? name : familyOf(name) }
  })
}

/** @typedef {{node: SurfaceNode, tool: string, callId: string, replySeq: number}} Result */

/** Each tool result with the call that it answers, oldest first. @param {Surface} surface @returns {Result[]} */
export function resultsOf({ nodes }) {
  /** @type {Map<string, {tool: string, replySeq: number}>} */
  const calls = new Map()
  const results = []
  for (const node of nodes) {
    if (node.opensCalls > 0) {
      for (const { type, id, name } of node.message?.content ?? [])
        if (type === 'tool-call') calls.set(id, { tool: name, replySeq: node.seq })
    } else if (node.opensCalls < 0) {
      const callId = node.message?.source?.callId
      const call = calls.get(callId)
      if (call) results.push({ node, callId, ...call })
    }
  }
  return results
}

/** The call on one short line, such as `read src/app.py`. @param {Log} log @param {Result} result */
export const labelOf = (log, { tool, callId, replySeq }) =>
  loggedMessageOf(log.eventAt(replySeq))?.calls.find(({ id }) => id === callId)?.label ?? tool

/** @param {Result} result */
export const textOf = ({ node }) => plainTextOf(node.message?.content ?? [])

/** A file may start with the mark too, but only a replacement has a seq of its own. @param {Result} result */
export const isPutAway = (result) => result.node.seq !== result.node.origin && textOf(result).startsWith(PUT_AWAY_MARK)

/** @param {Log} log @param {number} seq @returns {'unknown' | 'result' | 'other'} */
export function kindAt(log, seq) {
  if (seq >= log.seq) return 'unknown'
  return log.eventAt(seq).type === 'tool/result' ? 'result' : 'other'
}

/** A preset may have DSH's engine without the service that replaces a result. @param {Engine} engine */
export const canReplaceResults = (engine) => Boolean(engine.ctx.get('toolResultPruner'))

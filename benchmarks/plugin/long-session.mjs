// Makes a long session in seconds, by appending copies of its last real turn through DSH's own session API.
import { randomUUID } from 'node:crypto'

const IDS = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=call_)[0-9a-f]{32}/g

/** From the prompt's arrival in the inbox to the turn's end. @param {Session} session @returns {any[]} */
function lastTurnOf(session) {
  /** @type {SessionEvent[]} */
  const events = session.snapshotEvents()
  const start = events.findLastIndex(({ type }) => type === 'turn/start') - 1
  return events.slice(start, events.findLastIndex(({ type }) => type === 'turn/end') + 1)
}

/** @param {any[]} events @returns {any[]} a copy in which each message and tool call has a new id */
function withNewIds(events) {
  /** @type {Map<string, string>} */
  const ids = new Map()
  const text = JSON.stringify(events).replace(IDS, (old, at, whole) => {
    if (whole.endsWith('session-', at)) return old
    if (!ids.has(old)) ids.set(old, old.includes('-') ? randomUUID() : randomUUID().replaceAll('-', ''))
    return ids.get(old) ?? old
  })
  return JSON.parse(text)
}

/** @param {Session} session @param {any[]} template @param {number} turn @param {number} addedTokens */
function appendTurn(session, template, turn, addedTokens) {
  const shift = session.seq - template[0].seq
  for (const { type, data, surfaceOp, sourceEventSeqs } of withNewIds(template)) {
    if ('turn' in data) data.turn = turn
    if ('throughSeq' in data) data.throughSeq += shift
    if (data.usage) {
      data.usage.cacheReadTokens += addedTokens
      data.usage.totalTokens += addedTokens
    }
    const sources = sourceEventSeqs && {
      sourceEventSeqs: sourceEventSeqs.map((/** @type {number} */ seq) => seq + shift),
    }
    session.append(type, data, ...(surfaceOp ? [{ surfaceOp, ...sources }] : []))
  }
}

/**
 * The agent does not learn of these turns, so DSH must restart before the session takes another.
 * @param {Context} ctx
 * @param {Session} session
 * @param {{events?: number, nodes?: number}} wanted
 */
export async function lengthen(ctx, session, { events = 0, nodes = 0 }) {
  const template = lastTurnOf(session)
  const counts = template.filter(({ data }) => data.usage).map(({ data }) => data.usage.totalTokens)
  const tokensATurn = Math.round(((counts.at(-1) - counts[0]) * counts.length) / (counts.length - 1))
  const nodesATurn = template.filter(({ surfaceOp }) => surfaceOp).length
  const nodesBefore = ctx.get('tokenMeter').measure(session).nodes.length
  for (let copies = 0; session.seq < events || nodesBefore + copies * nodesATurn < nodes; copies += 1) {
    appendTurn(session, template, template.at(-1).data.turn + copies + 1, (copies + 1) * tokensATurn)
    if (copies % 20 === 0) await ctx.get('sessions').flush(session)
  }
  await ctx.get('sessions').flush(session)
  return { events: session.seq, nodes: ctx.get('tokenMeter').measure(session).nodes.length }
}

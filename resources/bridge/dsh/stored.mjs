// Sessions that DSH has stored, open or not. Nothing here starts an agent.

/** @typedef {Log & {inheritedEventCount?: number}} SessionLog */

/** DSH gives the same events until the session's file changes. @type {WeakMap<SessionEvent[], SessionLog>} */
const logs = new WeakMap()

/** @param {Context} ctx @param {string} id @returns {Promise<SessionLog | null>} null if there is no such session */
export async function storedLog(ctx, id) {
  try {
    const stored = await ctx.get('sessionQuery')?.observeSession(id, { projectionMode: 'none' })
    if (!stored) return null
    const { events, inheritedEventCount } = stored
    stored[Symbol.dispose]()
    const log = logs.get(events) ?? { seq: events.length, eventAt: (seq) => events[seq], inheritedEventCount }
    logs.set(events, log)
    return log
  } catch (/** @type {any} */ error) {
    if (error?.code === 'SESSION_QUERY_SESSION_NOT_FOUND') return null
    throw error
  }
}

/** From DSH's own list, which decodes no log. The most recently used comes first. @param {Context} ctx */
export async function storedSessions(ctx) {
  const { items } = await ctx.get('sessionController').list({})
  return items.map((/** @type {any} */ { sessionId, projections, cwd, origin, parentSessionId, updatedAt }) => ({
    id: sessionId,
    title: projections?.values.title ?? projections?.values.subagent?.label ?? null,
    cwd: cwd ?? null,
    parent_id: origin === 'subagent' ? (parentSessionId ?? null) : null,
    active_at: updatedAt,
  }))
}

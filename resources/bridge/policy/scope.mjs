// Which threshold and which notes apply to a session.

/**
 * The narrowest scope that is set decides on or off. One with no value of its own takes the next one's.
 * @param {Policy} policy
 * @param {string[]} lineage the session's id, then those of the sessions that it came from
 * @param {string} modelKey
 * @returns {ResolvedThreshold}
 */
export function thresholdFor(policy, lineage, modelKey) {
  /** @type {[Scope, string | null, Threshold | null | undefined][]} */
  const chain = lineage.map((id) => ['session', id, policy.sessions[id]])
  chain.push(['model', modelKey, policy.models[modelKey]], ['global', null, policy.threshold])
  const [scope, owner, narrowest] = chain.find(([, , entry]) => entry) ?? ['dsh', null, null]
  const valued = chain.find(([, , entry]) => entry?.percent ?? entry?.tokens)?.[2]
  return {
    enabled: narrowest?.enabled ?? true,
    percent: valued?.percent ?? null,
    tokens: valued?.tokens ?? null,
    scope,
    owner,
  }
}

/** @param {Policy} policy @param {string[]} lineage */
export const notesFor = (policy, lineage) =>
  lineage.map((id) => policy.notes[id]).find((notes) => notes !== undefined) ?? ''

// Tells when what no compaction can remove leaves too little room below the trigger, and what that consists of.
import { fixedGroupsOf } from './groups.mjs'

/** The tail, the outline and a summary come on top, so above this share a compaction frees next to nothing. */
const MOST_SHARE = 2 / 3
const GROUPS_NAMED = 3

export class FixedParts {
  constructor() {
    /** @type {WeakMap<object, {key: unknown[], tokens: number, groups: import('./groups.mjs').Group[]}>} */
    this.known = new WeakMap()
  }

  /**
   * Every report asks, so the session is read only near its trigger, and again only when that part may have changed.
   * @param {import('../sessions/tracker.mjs').Tracker} tracker
   * @param {number | null} used
   * @param {number | null} trigger
   */
  troubleOf(tracker, used, trigger) {
    const { agent, usage, facts } = tracker
    const header = agent.session.requestHeader()
    if (!header || !used || !trigger || used < trigger * MOST_SHARE || !tracker.isWarm()) return null
    const key = [header, facts.compactedSeq, usage.isGuess]
    let part = this.known.get(tracker)
    if (!part?.key.every((value, index) => value === key[index])) {
      const surface = usage.surface()
      part = { key, tokens: Math.round(surface.fixedTokens), groups: fixedGroupsOf(surface).slice(0, GROUPS_NAMED) }
      this.known.set(tracker, part)
    }
    return part && part.tokens >= trigger * MOST_SHARE ? { tokens: part.tokens, groups: part.groups } : null
  }
}

// A summary that has not been committed. It changes nothing in the session.
import { lastRequestOf } from '../dsh/budget.mjs'
import { inputFor } from '../dsh/surface.mjs'
import { largestSummaryOf } from './decision.mjs'
import { endOfSeen } from './span.mjs'
import { Spending } from './spending.mjs'
import { writeSummary } from './summary-writer.mjs'

/** It starts at the time, so that a window left open over a restart of DSH cannot match a new draft. */
let lastRevision = Date.now()

/** The notes and the outline are not here: they are added when the draft is committed. @param {Policy} policy */
export const settingsOf = ({ summary: { model, fallbacks, template, prompt, language } }) =>
  JSON.stringify([model, fallbacks, template, prompt, language])

/** The last message that a summary of the session so far covers. @param {SurfaceNode[]} nodes */
export const lastCoveredOf = (nodes) =>
  nodes.slice(0, endOfSeen(nodes)).reduce((last, node) => (node.isCheckpoint ? last : Math.max(last, node.origin)), 0)

export class Draft {
  /** @param {DraftOrigin} origin @param {number} upTo the seq of the last message that it covers @param {string} focus */
  constructor(origin, upTo, focus) {
    lastRevision += 1
    this.revision = lastRevision
    this.origin = origin
    this.upTo = upTo
    this.focus = focus
    /** The session's size when it was begun. */
    this.sessionTokens = 0
    this.spending = new Spending()
    this.abort = new AbortController()
    /** @type {Summary | null} */
    this.summary = null
    /** @type {unknown} */
    this.error = undefined
    this.durationMs = 0
    /** A compaction began it, and has its cost on record whatever comes of it. */
    this.isClaimed = false
    /** It is the user's edit, or has taken that in. The edit stays stored for as long as this draft is kept. */
    this.holdsEdit = origin === 'edited'
    /** The latest checkpoint that used it had no room for all of it. */
    this.wasShortened = false
    /** Never rejects. */
    this.settled = Promise.resolve()
  }

  /** @returns {'ready' | 'preparing'} */
  get state() {
    return this.summary ? 'ready' : 'preparing'
  }

  /** The text that a later summary has to take in. */
  editedText() {
    return (this.holdsEdit && this.summary?.text) || ''
  }

  /**
   * @param {Agent} agent
   * @param {import('./reading.mjs').Reading} reading
   * @param {{timeoutMs: number, edited: string}} terms `edited` is the user's own summary, which it has to take in
   */
  write(agent, reading, terms) {
    const { plan, nodes, scale, tokens } = reading
    const startedAt = Date.now()
    const assignment = {
      ...terms,
      focus: this.focus,
      spending: this.spending,
      signal: this.abort.signal,
      control: plan.control,
      agent,
      policy: plan.policy,
      effort: plan.model.reasoningEffort,
      cached: lastRequestOf(agent.session),
      scale,
      largest: largestSummaryOf(reading),
    }
    this.sessionTokens = tokens
    this.holdsEdit = terms.edited !== ''
    this.settled = writeSummary(assignment, inputFor(reading, endOfSeen(nodes))).then(
      (summary) => {
        this.summary = summary
        this.durationMs = Date.now() - startedAt
      },
      (error) => {
        this.error = error
      },
    )
  }
}

// A summary that has not been committed. It lives in memory, and changes nothing in the session.
import { estimateText } from '../tokens.mjs'
import { USUAL_SUMMARY_TOKENS } from './decision.mjs'
import { Spending } from './spending.mjs'

/** It starts at the time, so that a window left open over a restart of DSH cannot match a new draft. */
let lastRevision = Date.now()

/** The notes and the room for the records are not here: they are applied when the draft is committed. @param {Policy} policy */
export const settingsOf = ({ safeguards, summary: { model, fallbacks, template, prompt, language } }) =>
  JSON.stringify([safeguards, model, fallbacks, template, prompt, language])

export class Draft {
  /** @param {import('./situation.mjs').Situation} situation @param {number} cut @param {DraftOrigin} origin */
  constructor({ surface, plan }, cut, origin, focus = '') {
    lastRevision += 1
    this.revision = lastRevision
    this.cut = cut
    this.origin = origin
    this.focus = focus
    this.origins = surface.nodes.slice(0, cut).map((node) => node.origin)
    this.settings = settingsOf(plan.policy)
    this.spending = new Spending()
    this.abort = new AbortController()
    /** @type {Summary | null} */
    this.summary = null
    /** @type {unknown} */
    this.error = undefined
    this.durationMs = 0
    /** Never rejects. */
    this.settled = Promise.resolve()
  }

  /** @param {import('./situation.mjs').Situation} situation */
  write(situation) {
    const { cut, focus, spending, abort } = this
    const startedAt = Date.now()
    const timeoutMs = situation.plan.policy.guard.compaction_timeout_ms
    const terms = { focus, spending, signal: abort.signal, timeoutMs, startsAfresh: this.isUsers }
    this.settled = situation.summarise(cut, terms).then(
      (summary) => {
        this.summary = summary
        this.durationMs = Date.now() - startedAt
      },
      (error) => {
        this.error = error
      },
    )
  }

  /** Whether the user asked for it or edited it. */
  get isUsers() {
    return this.origin !== 'ahead'
  }

  get summaryTokens() {
    return this.summary ? estimateText(this.summary.text) : USUAL_SUMMARY_TOKENS
  }

  /** Whether its span is still the start of the surface. @param {Surface} surface */
  isPrefixOf({ nodes }) {
    return nodes.length >= this.cut && this.origins.every((origin, index) => nodes[index].origin === origin)
  }
}

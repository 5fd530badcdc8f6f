// A summary written in the background before the trigger. It lives in memory, and changes nothing in the session.

import { recordsOf } from '../checkpoint/checkpoint.mjs'
import { inputFor } from '../dsh/surface.mjs'
import { estimateText } from '../tokens.mjs'
import { setDeadline } from './deadline.mjs'
import { tokensOf } from './span.mjs'
import { Spending } from './spending.mjs'
import { writeSummary } from './summary-writer.mjs'

const USUAL_SUMMARY_TOKENS = 2000

/** The notes and the room for the user's words are not here: they are applied when the draft is committed. @param {Policy} policy */
export const settingsOf = ({ safeguards, summary: { model, fallbacks, template, prompt, language } }) =>
  JSON.stringify([safeguards, model, fallbacks, template, prompt, language])

export class Draft {
  /** @param {import('./compactor.mjs').Compactor} compactor @param {ControlledPlan} plan @param {Surface} surface @param {number} cut */
  constructor(compactor, plan, surface, cut) {
    this.seqs = surface.nodes.slice(0, cut).map(({ seq }) => seq)
    this.spanTokens = tokensOf(surface.nodes.slice(0, cut))
    this.input = inputFor(surface, cut)
    this.settings = settingsOf(plan.policy)
    this.spending = new Spending()
    this.abort = new AbortController()
    /** @type {Summary | null} */
    this.summary = null
    this.durationMs = 0
    const startedAt = Date.now()
    const lift = setDeadline(this.abort, plan.policy.guard.compaction_timeout_ms)
    const assignment = compactor.assignmentFor(plan, surface)
    /** Never rejects. */
    this.settled = writeSummary(
      { ...assignment, focus: '', spending: this.spending, signal: this.abort.signal },
      this.input,
    )
      .then(
        (summary) => {
          this.summary = summary
          this.durationMs = Date.now() - startedAt
        },
        () => {}, // the job at the trigger tries again, and reports its own failure
      )
      .finally(lift)
  }

  /** Whether its span is still the start of the surface. @param {Surface} surface */
  standsOn({ nodes }) {
    return nodes.length > this.seqs.length && this.seqs.every((seq, index) => nodes[index].seq === seq)
  }

  /** The checkpoint's size is worked out only when asked for, since that reads the whole log. @param {(cut: number) => Span} spanAt */
  describe(spanAt) {
    const checkpointTokens = () => {
      const words = recordsOf(spanAt(this.seqs.length))
      const summaryTokens = this.summary ? estimateText(this.summary.text) : USUAL_SUMMARY_TOKENS
      return summaryTokens + estimateText(words.join(''))
    }
    return { cut: this.seqs.length, checkpointTokens }
  }
}

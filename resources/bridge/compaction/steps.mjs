// Carries out the steps that a decision gives: which summary a checkpoint gets, and what DSH is asked to commit.
import { carriedSummary, summaryBlocks, writeCheckpoint } from '../checkpoint/checkpoint.mjs'
import { failureOf } from '../dsh/failures.mjs'
import { NO_MODEL } from '../dsh/log.mjs'
import { replaceSpan } from '../dsh/session-engine.mjs'
import { replaceResults, trimmedContentOf } from '../dsh/trim.mjs'
import { untilAborted, withDeadline } from './deadline.mjs'
import { committedIn } from './reading.mjs'
import { tokensOf } from './span.mjs'

/**
 * @typedef {import('./reading.mjs').Reading} Reading
 * @typedef {import('./draft.mjs').Draft} Draft
 * @typedef {import('./job.mjs').Job} Job
 * @typedef {import('./job.mjs').Order} Order
 * @typedef {import('./decision.mjs').CheckpointStep} CheckpointStep
 */

/** The user drops a summary by emptying it. @param {Draft} draft */
const summaryOf = ({ summary, upTo }) => (summary?.text.trim() ? { text: summary.text, upTo } : null)

export class Steps {
  /** @param {Pick<import('../bridge.mjs').Bridge, 'ctx' | 'recall' | 'faults'>} world @param {Agent} agent @param {import('./drafts.mjs').Drafts} drafts */
  constructor(world, agent, drafts) {
    this.world = world
    this.agent = agent
    this.drafts = drafts
  }

  /** The draft's summary, or else the one that the context holds. @param {Draft | null} draft */
  summaryFor(draft) {
    return draft ? summaryOf(draft) : carriedSummary(this.agent.session)
  }

  /** @param {Reading} reading @param {CheckpointStep} step @param {import('../checkpoint/summary.mjs').CheckpointSummary | null} summary @returns {Promise<string[]>} */
  textsOf({ plan, nodes, scale }, { cut, base, most }, summary, isHandoff = false) {
    const { agent } = this
    const { ctx, recall } = this.world
    // A decision counts as the provider does, and a checkpoint by its text.
    const [baseInText, mostInText] = [base, most].map((tokens) => Math.floor(tokens / Math.max(1, scale)))
    const kept = nodes.slice(cut).map(({ seq }) => seq)
    const canRecall = recall.isAvailable(agent, plan)
    return writeCheckpoint({
      ctx,
      agent,
      plan,
      kept,
      summary,
      base: baseInText,
      most: mostInText,
      canRecall,
      isHandoff,
    })
  }

  /** @param {Reading} reading @param {SurfaceNode[]} nodes @returns {Map<number, any[]>} */
  trimmedCopiesOf({ plan }, nodes) {
    const canRecall = this.world.recall.isAvailable(this.agent, plan)
    return new Map(nodes.map((node) => [node.seq, trimmedContentOf(plan.control.engine, node, canRecall)]))
  }

  /** @param {Job} job @param {Reading} reading @param {import('./decision.mjs').Step} step @param {Order} order @param {Occasion} occasion */
  async take(job, reading, step, order, occasion) {
    const { agent } = this
    const { nodes, plan } = reading
    if (step.action === 'trim')
      return replaceResults(plan.control.engine, agent.session, this.trimmedCopiesOf(reading, step.nodes))
    const cut = step.action === 'checkpoint' ? step.cut : 1
    job.patience = new AbortController()
    job.known = {
      summarised_tokens: Math.round(tokensOf(nodes.slice(0, cut))),
      kept_nodes: nodes.length - cut,
      kept_tokens: Math.round(tokensOf(nodes.slice(cut))),
    }
    return replaceSpan(agent, plan.control, occasion, nodes.slice(0, cut), async (signal = job.signal) => {
      const draft = await this.draftFor(job, reading, order, AbortSignal.any([signal, job.signal]))
      const summary = this.summaryFor(draft)
      const write = async () =>
        step.action === 'checkpoint'
          ? this.textsOf(reading, step, summary)
          : [...summaryBlocks(agent.session, summary), ...(committedIn(agent.session, nodes)?.rest ?? [])]
      // A fault in the bridge leaves the summary alone, or else leaves the checkpoint to DSH.
      const texts =
        (await this.world.faults.attemptAsync('checkpoint', write, agent.id)) ?? (draft && summary && [summary.text])
      if (!texts) return undefined
      if (draft) draft.wasShortened = summaryBlocks(agent.session, summary).some((block) => !texts.includes(block))
      const fresh = summary && draft?.summary
      Object.assign(job.known, {
        method: fresh?.method ?? 'outline',
        summary: fresh ? 'new' : summary ? 'carried' : 'none',
        edited: draft?.origin === 'edited',
      })
      return { texts, model: fresh?.model ?? NO_MODEL.outline, usage: draft?.spending.usage ?? null }
    })
  }

  /** Only a request waits for a summary. @param {Job} job @param {Reading} reading @param {Order} order @param {AbortSignal} signal @returns {Promise<Draft | null>} */
  async draftFor(job, reading, order, signal) {
    const { drafts } = this
    const { cause, goal, focus, model } = order
    if (order.correction) {
      job.draft = order.correction
      return job.draft
    }
    const isAsked = cause === 'manual' || reading.plan.policy.summary.ahead
    const isSettled = !focus && drafts.ready !== null && (drafts.writing === null || drafts.ready.holdsEdit)
    if (goal.kind === 'request' && model && isAsked && !isSettled) return this.awaitDraft(job, reading, order, signal)
    if (goal.kind !== 'request') drafts.cancelLate()
    job.draft = model === false && drafts.ready?.origin === 'ahead' ? null : drafts.ready
    if (!job.draft && goal.kind !== 'request') job.known.summary_error = drafts.problem?.code
    return job.draft
  }

  /** @param {Job} job @param {Reading} reading @param {Order} order @param {AbortSignal} signal @returns {Promise<Draft | null>} */
  async awaitDraft(job, reading, { cause, focus = '', timeoutMs = Infinity }, signal) {
    const { drafts } = this
    const { patience } = job
    const ended = AbortSignal.any([signal, patience?.signal ?? signal])
    try {
      const running = focus ? null : drafts.writing
      if (running) await withDeadline(ended, timeoutMs, (limit) => untilAborted(running.settled, limit))
      job.draft = running && drafts.ready
      if (job.draft) return job.draft
      const left = timeoutMs - (Date.now() - job.startedAt)
      const wish = { focus, timeoutMs: left, isClaimed: true, givesWay: cause !== 'manual' }
      job.draft = drafts.write(reading, 'asked', wish)
      await untilAborted(job.draft.settled, ended)
      if (job.draft.summary) return job.draft
      throw job.draft.error
    } catch (error) {
      if (job.draft) drafts.drop(job.draft, null)
      job.failure = error
      if (signal.aborted || (cause !== 'guard' && !patience?.signal.aborted)) throw error
      job.known.summary_error = patience?.signal.aborted ? 'LATE' : failureOf(error).code
      job.draft = drafts.ready ?? job.draft
      return drafts.ready
    }
  }
}

// Continues a session's work in a new session, which starts with a checkpoint of the whole source. The source is only read.
import { once } from 'node:events'
import { isArchived, parentOf } from '../dsh/agents.mjs'
import { withLineage } from '../dsh/handoff-mark.mjs'
import { copyModes, createBeside, prompt, rename, selectModel, titleOf } from '../dsh/new-session.mjs'
import { handoffMessageOf, sourcesOf } from '../dsh/sources.mjs'

const DEFAULT_GOAL = 'Carry on with the work'
const DEFAULT_PREFIX = 'Continued:'

/** @typedef {import('../sessions/tracker.mjs').Tracker} Tracker */
/** @typedef {{session_id: string, title: string, summary_error: string | null}} Made */
/** @typedef {{status: string, reason?: string, error?: string, reused?: boolean} & Partial<Made>} Reply */
/**
 * `turns` is how many turns the source had when its checkpoint was written.
 * @typedef {{goal: string, state: 'waiting' | 'writing' | 'done', stop: AbortController, turns?: number, isPastCancel?: boolean, made?: Made}} Progress
 */

/** A chain of hand-offs keeps one prefix, and counts instead. @param {string} prefix @param {string} source @param {number} depth */
function titleFor(prefix, source, depth) {
  const isContinued = depth > 1 && source.startsWith(`${prefix} `)
  const name = isContinued ? source.slice(prefix.length + 1).replace(/^\(\d+\) /, '') : source
  return [prefix, isContinued && `(${depth})`, name].filter(Boolean).join(' ')
}

export class Handoffs {
  /** @param {import('../bridge.mjs').Bridge} bridge */
  constructor(bridge) {
    this.bridge = bridge
    /** The latest hand-off of each source. @type {WeakMap<Tracker, {progress: Progress, reply: Promise<Reply>}>} */
    this.latest = new WeakMap()
  }

  /**
   * Resolves when the new session has been started. It never rejects.
   * @param {Tracker} tracker
   * @param {{goal?: string, titlePrefix?: string}} [request]
   * @returns {Promise<Reply>}
   */
  async start(tracker, request = {}) {
    const goal = request.goal?.trim() || DEFAULT_GOAL
    const earlier = this.current(tracker)
    if (earlier && (earlier.progress.state !== 'done' || earlier.progress.goal === goal))
      return { ...(await earlier.reply), reused: true }
    const reason = this.obstacleOf(tracker)
    if (reason) return { status: 'refused', reason }

    /** @type {Progress} */
    const progress = { goal, state: 'waiting', stop: new AbortController() }
    const reply = this.run(tracker, progress, request.titlePrefix || DEFAULT_PREFIX)
      .catch((error) =>
        progress.stop.signal.aborted ? { status: 'cancelled' } : { status: 'failed', error: String(error?.message) },
      )
      .finally(() => {
        if (!progress.made) this.latest.delete(tracker)
        this.bridge.feed.touch(tracker.agent.id)
      })
    this.latest.set(tracker, { progress, reply })
    this.bridge.feed.touch(tracker.agent.id)
    return reply
  }

  /** One that is done counts until the source goes on, or the new session is archived or closed. @param {Tracker} tracker */
  current(tracker) {
    const { ctx, trackers } = this.bridge
    const latest = this.latest.get(tracker)
    if (!latest?.progress.made) return latest
    const made = trackers.get(latest.progress.made.session_id)
    return made && !isArchived(ctx, made.agent) && latest.progress.turns === tracker.facts.turns ? latest : undefined
  }

  /** @param {Tracker} tracker */
  obstacleOf({ agent, facts }) {
    if (parentOf(agent)) return 'subagent'
    if (!this.bridge.host.has('sessionController')) return 'no_controller'
    return facts.hasRequest() || agent.status === 'running' ? null : 'empty'
  }

  /** @param {Tracker} tracker @param {Progress} progress @param {string} prefix @returns {Promise<Reply>} */
  async run(tracker, progress, prefix) {
    const { ctx, feed } = this.bridge
    const source = tracker.agent
    const { signal } = progress.stop
    await Promise.race([source.whenIdle(), once(signal, 'abort')])
    signal.throwIfAborted()
    const plan = await tracker.plan()
    const { control } = plan
    if (!control) return { status: 'refused', reason: 'no_engine' }

    Object.assign(progress, { state: 'writing', turns: tracker.facts.turns })
    feed.touch(source.id)
    const wish = { focus: progress.goal, signal }
    const { texts, summaryError } = await tracker.compactor.checkpointOfAll({ ...plan, control }, wish)
    signal.throwIfAborted()

    progress.isPastCancel = true
    const depth = sourcesOf(source.session).length + 1
    const agent = await createBeside(ctx, source)
    const title = await rename(ctx, agent, titleFor(prefix, titleOf(ctx, source) ?? source.id, depth))
    await selectModel(ctx, agent, plan.model)
    // The checkpoint is queued first, since that is where the session's lineage is looked for.
    agent.inject(withLineage(handoffMessageOf(source, texts, title), plan.lineage))
    await copyModes(ctx, source, agent)
    prompt(agent, progress.goal)
    progress.state = 'done'
    progress.made = { session_id: agent.id, title, summary_error: summaryError }
    return { status: 'done', ...progress.made, reused: false }
  }

  /** @param {Tracker} tracker */
  cancel(tracker) {
    const progress = this.latest.get(tracker)?.progress
    const isOpen = progress !== undefined && !progress.isPastCancel
    if (isOpen) progress.stop.abort()
    return { cancelled: isOpen }
  }

  /** @param {Tracker} tracker */
  describe(tracker) {
    const progress = this.current(tracker)?.progress
    return { handoff: progress ? { state: progress.state, ...progress.made } : null }
  }
}

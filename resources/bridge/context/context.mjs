// Shows what fills a session's context, and puts away the results that the user chooses.
import { setImmediate } from 'node:timers/promises'
import { TOOL_NAME } from '../dsh/calls.mjs'
import { canReplaceResults, textOf } from '../dsh/origins.mjs'
import { FixedParts } from './fixed-part.mjs'
import { groupsOf } from './groups.mjs'
import {
  describeItem,
  effectOf,
  idOf,
  itemsOf,
  LINE_TOKENS,
  lastStepOf,
  lineFor,
  refusal,
  whyNoItem,
} from './items.mjs'
import { Waiting } from './waiting.mjs'

const LABELS_AT_ONCE = 200

/** @typedef {import('../sessions/tracker.mjs').Tracker} Tracker */

/** @param {Plan} plan @returns {string | null} why nothing can be put away in this session */
function obstacleOf({ control, policy }) {
  if (!control || !canReplaceResults(control.engine)) return 'no_engine'
  return policy.safeguards ? null : 'safeguards_off'
}

/** Measuring and reading a long session each take a while, so DSH gets its turn between them. @param {Tracker} tracker */
async function surfaceOf({ usage }) {
  usage.measure()
  await setImmediate()
  const surface = usage.surface()
  await setImmediate()
  return surface
}

export class SessionContext {
  /** @param {import('../bridge.mjs').Bridge} bridge @param {string} folder `<DSH home>/compact-tray` */
  constructor(bridge, folder) {
    this.bridge = bridge
    this.waiting = new Waiting(folder)
    this.fixedParts = new FixedParts()
    /** The checkpoint that each session's waiting results were last checked against. @type {WeakMap<Tracker, number | null>} */
    this.checked = new WeakMap()
    // DSH refuses a whole log in which a result was replaced between turns, so this is the only place where one is.
    // It comes before DSH's own listener, since the room that it frees may make a compaction needless.
    bridge.ctx.on(
      'agent/pre-step',
      async (/** @type {any} */ { agent }, /** @type {() => any} */ next) => {
        await bridge.faults.attemptAsync('put_away', () => this.beforeStep(agent), agent.id)
        return next()
      },
      { prepend: true },
    )
  }

  /** @param {Tracker} tracker @param {{limit?: number}} [options] `limit` is the most items to list */
  async view(tracker, { limit = Infinity } = {}) {
    const { agent, compactor, usage } = tracker
    const plan = await tracker.plan()
    const surface = await surfaceOf(tracker)
    const groups = groupsOf(surface)
    await setImmediate()
    const { control } = plan
    const isOurs = control && plan.policy.safeguards && groups.length > 0
    const left = isOurs ? await compactor.forecast({ ...plan, control }, surface) : null
    await setImmediate()
    const waiting = new Set(this.waiting.of(agent))
    const items = itemsOf(surface).sort((a, b) => b.node.tokens - a.node.tokens)
    const worthwhile = items.filter(({ node }) => node.tokens > LINE_TOKENS)
    /** @param {import('./items.mjs').Result} item */
    const describe = (item) => ({ ...describeItem(agent.session, item), waiting: waiting.has(idOf(item)) })
    const listed = []
    for (const item of worthwhile.slice(0, limit)) {
      if (listed.push(describe(item)) % LABELS_AT_ONCE === 0) await setImmediate()
    }
    const leaving = items.filter((item) => waiting.has(idOf(item)))
    const effect = effectOf(surface, leaving, [], this.bringsTool(agent, plan, surface))
    return {
      used_tokens: Math.round(surface.tokens),
      estimated: usage.isEstimate(),
      groups,
      items: listed,
      item_count: worthwhile.length,
      waiting: leaving.map(describe),
      waiting_freed_tokens: effect.freed_tokens,
      waiting_uncached_tokens: effect.uncached_tokens,
      left_tokens: left,
      fixed_tokens: Math.round(surface.fixedTokens),
      put_away_blocked: obstacleOf(plan),
    }
  }

  /** @param {Tracker} tracker @param {number} id @returns {Promise<string | null>} the result as the context holds it */
  async textOf(tracker, id) {
    const item = itemsOf(await surfaceOf(tracker)).find((each) => idOf(each) === id)
    return item ? textOf(item) : null
  }

  /**
   * Either all of the results wait for the next step, or none does.
   * @param {Tracker} tracker
   * @param {{ids?: number[], lastStep?: boolean, dryRun?: boolean}} choice
   */
  async putAway(tracker, { ids = [], lastStep = false, dryRun = false }) {
    const { agent } = tracker
    const plan = await tracker.plan()
    const obstacle = obstacleOf(plan)
    if (obstacle) return refusal(obstacle)
    const surface = await surfaceOf(tracker)
    const items = itemsOf(surface)
    const byId = new Map(items.map((item) => [idOf(item), item]))
    const waiting = this.waiting.of(agent)
    const wanted = lastStep ? lastStepOf(items).map(idOf) : [...new Set(ids)]
    for (const id of wanted) if (!byId.has(id)) return refusal(whyNoItem(agent.session, surface, id), id)
    const added = wanted.filter((id) => !waiting.includes(id))
    if (wanted.length === 0) return refusal('no_results')
    const repeated = wanted.find((id) => waiting.includes(id))
    if (repeated !== undefined && (!lastStep || added.length === 0)) return refusal('already_waiting', repeated)
    /** @param {number[]} some */
    const itemsWith = (some) => some.flatMap((id) => byId.get(id) ?? [])
    const effect = effectOf(surface, itemsWith(added), itemsWith(waiting), this.bringsTool(agent, plan, surface))
    if (!dryRun) this.setWaiting(agent, [...waiting, ...added])
    return { status: dryRun ? 'preview' : 'waiting', ...effect }
  }

  /** @param {Agent} agent @param {Plan} plan @param {Surface} surface */
  bringsTool(agent, plan, { prefix }) {
    const hasTool = prefix.tools?.some((/** @type {any} */ tool) => tool.name === TOOL_NAME)
    return !hasTool && this.bridge.recall.isAvailable(agent, plan)
  }

  /** @param {Tracker} tracker @param {number[]} [ids] by default all that wait */
  takeBack({ agent }, ids) {
    const { taken = [], kept = [] } = Object.groupBy(this.waiting.of(agent), (id) =>
      !ids || ids.includes(id) ? 'taken' : 'kept',
    )
    this.setWaiting(agent, kept)
    return { taken_back: taken }
  }

  /** @param {Agent} agent @param {number[]} ids */
  setWaiting(agent, ids) {
    this.waiting.set(agent, ids)
    this.bridge.feed.touch(agent.id)
  }

  /** A result that a compaction has removed meanwhile no longer waits. @param {Tracker} tracker */
  stillWaiting(tracker) {
    const { agent, facts, usage } = tracker
    const ids = this.waiting.of(agent)
    if (ids.length === 0 || !tracker.isWarm() || this.checked.get(tracker) === facts.compactedSeq) return ids
    this.checked.set(tracker, facts.compactedSeq)
    const present = new Set(itemsOf(usage.surface()).map(idOf))
    const kept = ids.filter((id) => present.has(id))
    if (kept.length < ids.length) this.waiting.set(agent, kept)
    return kept
  }

  /** @param {Agent} agent */
  async beforeStep(agent) {
    const tracker = this.bridge.trackers.get(agent.id)
    if (!tracker || this.waiting.of(agent).length === 0) return
    const plan = await tracker.plan()
    const { control } = plan
    if (!control || obstacleOf(plan)) return
    const ids = new Set(this.waiting.of(agent))
    const facts = {
      canRecall: this.bridge.recall.isAvailable(agent, plan),
      wasRefused: tracker.compactor.describe().refused_turns > 0,
    }
    const items = itemsOf(tracker.usage.surface()).filter((item) => ids.has(idOf(item)))
    const lines = new Map(items.map((item) => [item.node.seq, lineFor(agent.session, item, facts)]))
    this.setWaiting(agent, [])
    if (lines.size > 0) await tracker.compactor.putAway({ ...plan, control }, lines)
  }

  /** @param {Tracker} tracker @param {number | null} used @param {number | null} trigger */
  describe(tracker, used, trigger) {
    const { agent } = tracker
    const read = () => ({
      put_away_waiting: this.stillWaiting(tracker),
      fixed_part: this.fixedParts.troubleOf(tracker, used, trigger),
    })
    return this.bridge.faults.attempt('context', read, agent.id)
  }
}

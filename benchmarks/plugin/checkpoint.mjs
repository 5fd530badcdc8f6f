// Times the writing of a checkpoint inside DSH, apart from DSH's own commit of it.
import { writeCheckpoint } from '../../resources/bridge/checkpoint/checkpoint.mjs'
import { RULES } from '../../resources/bridge/policy/parse.mjs'

const PLAN = /** @type {Plan} */ ({
  notes: '',
  capacity: { window: 1_000_000, reserve: 256_000 },
  policy: { summary: { keep_user_tokens: RULES.settings['summary.keep_user_tokens'].default } },
})

/** @param {() => Promise<unknown>} work @returns {Promise<{total_ms: number, stall_ms: number}>} */
async function timed(work) {
  const startedAt = performance.now()
  let [tickedAt, stall] = [startedAt, 0]
  const tick = () => {
    const now = performance.now()
    stall = Math.max(stall, now - tickedAt)
    tickedAt = now
  }
  let next = setImmediate(function again() {
    tick()
    next = setImmediate(again)
  })
  await work()
  clearImmediate(next)
  tick()
  return { total_ms: tickedAt - startedAt, stall_ms: stall }
}

/**
 * The first checkpoint of a session has to read its whole log. A later one reads only what is new.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {number} trigger
 */
export async function timeCheckpoint(ctx, agent, trigger) {
  const { session: real } = agent
  // What has been read is remembered by session object, so a new one starts from nothing, as after a restart.
  const session = { header: real.header, seq: real.seq, eventAt: (/** @type {number} */ seq) => real.eventAt(seq) }
  const order = { ctx, agent: { id: agent.id, ctx: agent.ctx, session }, plan: PLAN, kept: [], summary: null }
  const write = () => writeCheckpoint({ ...order, base: trigger, most: trigger, canRecall: true })
  return { first: await timed(write), later: await timed(write) }
}

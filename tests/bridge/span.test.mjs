import assert from 'node:assert/strict'
import test from 'node:test'
import { atTrigger, cutAhead, onOverflow, onRequest } from '../../resources/bridge/compaction/decision.mjs'
import { tokensOf } from '../../resources/bridge/compaction/span.mjs'
import { seeded } from './seeded.mjs'

const FIXED = 9_000

/** Prompts, replies with up to four calls, results of mixed sizes, and at times an injected message among them. */
function randomSituation(between) {
  const size = () => between(5, [200, 3_000, 14_000, 60_000][Math.max(0, between(-6, 3))])
  const nodes = []
  const add = (kind, more) => nodes.push({ kind, tokens: size(), opensCalls: 0, isCheckpoint: false, ...more })
  if (between(0, 1)) add('user', { isCheckpoint: true })
  for (let step = between(0, 40); step > 0; step -= 1) {
    if (between(0, 3) === 0) add('user')
    const calls = Math.max(0, between(-1, 4))
    add('reply', { step, opensCalls: calls })
    for (let call = 0; call < calls; call += 1) {
      if (between(0, 20) === 0) add('user')
      add('result', { step, opensCalls: -1 })
    }
  }
  if (between(0, 3) === 0) add('user')
  const lastReply = nodes.findLastIndex(({ kind }) => kind === 'reply')
  for (const [seq, node] of nodes.entries()) Object.assign(node, { seq, seen: seq <= lastReply, message: node })
  const tokens = FIXED + tokensOf(nodes)
  const trigger = Math.ceil((tokens * between(60, 100)) / 100)
  return {
    surface: { nodes, tokens, fixedTokens: FIXED },
    limits: { trigger, tail: between(0, Math.floor(trigger / 3)) },
    safeguards: true,
    draft: null,
    trimmableShare: ({ kind, tokens }) => (kind === 'result' && tokens > 2_048 ? 1 - 1_300 / tokens : 0),
  }
}

const PATHS = {
  trigger: atTrigger,
  request: (situation) => onRequest(situation, true),
  'request with no tail': (situation) => onRequest(situation, false),
  'request after a refusal': (situation) => onRequest({ ...situation, refused: true }, true),
  overflow: (situation) => onOverflow(situation, 0),
  ahead: (situation) => {
    const trigger = Math.ceil(situation.surface.tokens * 1.1)
    const cut = cutAhead({ ...situation, limits: { ...situation.limits, trigger }, trimmableShare: () => 0 })
    return cut === null ? { action: 'nothing', reason: 'too_small' } : { action: 'summarise', cut }
  },
}

const isRefused = (path) => path === 'overflow' || path === 'request after a refusal'

/** Where the part begins that may never be taken: the last step, and all that is unseen. */
function firstProtected(nodes, path) {
  const unseen = isRefused(path) ? -1 : nodes.findIndex(({ seen }) => !seen)
  const index = unseen === -1 ? nodes.length - 1 : unseen
  const result = nodes.slice(index).find(({ kind }) => kind === 'result')
  return result
    ? Math.min(
        index,
        nodes.findIndex(({ step }) => step === result.step),
      )
    : Math.max(0, index)
}

for (const [path, decide] of Object.entries(PATHS)) {
  test(`${path}: no call is parted from its result, nothing unseen is taken, and it progresses or says why not`, () => {
    const between = seeded(20_261_226)
    const actions = new Set()
    for (let round = 0; round < 3_000; round += 1) {
      const situation = randomSituation(between)
      const { nodes, tokens } = situation.surface
      const { trigger, tail } = situation.limits
      const decision = decide(situation)
      const takeable = nodes.slice(0, firstProtected(nodes, path))
      const outgrown = (node) => isRefused(path) && node.tokens > tokens / 4
      const fresh = (some) => tokensOf(some.filter((node) => !node.isCheckpoint || outgrown(node)))
      actions.add(decision.action)
      if (decision.action === 'nothing') {
        assert.ok(['unseen', 'too_small'].includes(decision.reason))
        assert.ok(fresh(takeable) < 1_000 + tail * 1.25, 'there was more than a tail to take')
        continue
      }
      const cut = decision.cut ?? decision.nodes.length
      const [taken, kept] = [nodes.slice(0, cut), nodes.slice(cut)]
      const stepsTaken = new Set(taken.flatMap(({ step }) => step ?? []))
      assert.ok(!kept.some(({ step }) => stepsTaken.has(step)), 'a call was parted from its result')
      assert.ok(kept.length > 0 && cut <= takeable.length)
      assert.ok(isRefused(path) || taken.every(({ seen }) => seen))
      const limit = path === 'request' ? Math.min(tail * 1.25, tokens / 3) : tail * 1.25
      assert.ok(cut === takeable.length || tokensOf(kept) <= limit + 1e-6, 'the tail is too large')
      if (decision.action === 'summarise') assert.ok(fresh(taken) >= 1_000)
      else {
        const saved = taken.reduce((total, node) => total + node.tokens * situation.trimmableShare(node), 0)
        assert.ok(tokens - saved <= trigger * 0.6 + 1e-6)
      }
    }
    assert.equal(actions.size, path === 'trigger' ? 3 : 2)
  })
}

test('the step at the edge of the tail is kept, unless it is huge', () => {
  const keptOf = (sizes) => {
    const nodes = sizes.map((tokens) => ({ tokens, opensCalls: 0, seen: true }))
    const surface = { nodes, tokens: FIXED + tokensOf(nodes), fixedTokens: FIXED }
    const limits = { trigger: 60_000, tail: 20_000 }
    return sizes.slice(atTrigger({ surface, limits, safeguards: true, draft: null, trimmableShare: () => 0 }).cut)
  }
  assert.deepEqual(keptOf([30_000, 3_000, 4_000, 9_000, 9_000]), [4_000, 9_000, 9_000])
  assert.deepEqual(keptOf([3_000, 3_000, 30_000, 9_000, 9_000]), [9_000, 9_000])
})

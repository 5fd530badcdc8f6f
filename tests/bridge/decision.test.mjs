import assert from 'node:assert/strict'
import test from 'node:test'
import {
  cutAhead,
  decide,
  decideTrim,
  isWorthKeeping,
  leftBy,
  leftByTrim,
  sizeToFit,
} from '../../resources/bridge/compaction/decision.mjs'
import { chooseCut, tailOf, tokensOf } from '../../resources/bridge/compaction/span.mjs'
import { seeded } from './seeded.mjs'

const FIXED = 9_000
const ROUNDS = 3_000
const trimmable = ({ kind, tokens }) => (kind === 'result' && tokens > 2_048 ? tokens - 1_300 : 0)

function factsOf(nodes, limits, more = {}) {
  const lastReply = nodes.findLastIndex(({ kind }) => kind === 'reply')
  for (const [seq, node] of nodes.entries())
    Object.assign(node, {
      seq,
      seen: seq <= lastReply,
      isReply: node.kind === 'reply',
      opensCalls: node.opensCalls ?? 0,
    })
  const surface = { nodes, tokens: FIXED + tokensOf(nodes), fixedTokens: FIXED, scale: 1 }
  return { surface, limits, safeguards: true, mustFit: null, drafts: [], trimmable, recordTokens: () => 0, ...more }
}

/** Prompts, replies with up to four calls, results of mixed sizes, and at times an injected message among them. */
function randomFacts(between, isStuck) {
  const size = () => between(5, [200, 3_000, 14_000, 60_000][Math.max(0, between(-6, 3))])
  const nodes = []
  const add = (kind, more) => nodes.push({ kind, tokens: size(), ...more })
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
  const tokens = FIXED + tokensOf(nodes)
  const trigger = Math.ceil((tokens * between(60, 100)) / 100)
  const records = between(0, 3) === 0 ? between(0, 6_000) : 100
  const facts = factsOf(
    nodes,
    { trigger, tail: between(0, Math.floor(trigger / 3)) },
    { mustFit: isStuck ? (tokens * between(30, 90)) / 100 : null, recordTokens: () => records },
  )
  // A draft was cut when the session was shorter, for any tail.
  const cut = chooseCut(nodes.slice(0, between(0, nodes.length)), tailOf(between(0, trigger / 3)))
  if (cut > 0 && between(0, 1)) facts.drafts = [{ cut, summaryTokens: between(300, 4_000), isUsers: !between(0, 2) }]
  return facts
}

/** Where the part begins that may never be taken: the last step, and all that is unseen. */
function firstProtected(nodes, isStuck) {
  const unseen = isStuck ? -1 : nodes.findIndex(({ seen }) => !seen)
  const index = unseen === -1 ? nodes.length - 1 : unseen
  const result = nodes.slice(index).find(({ kind }) => kind === 'result')
  const call = result ? nodes.findIndex(({ step }) => step === result.step) : index
  return Math.max(0, Math.min(index, call))
}

const CASES = [
  ['trigger', false, ['draft', 'nothing', 'summarise', 'trim']],
  ['trigger', true, ['draft', 'nothing', 'summarise', 'trim']],
  ['request', false, ['draft', 'nothing', 'summarise']],
  ['request', true, ['draft', 'nothing', 'summarise']],
  ['noTail', false, ['draft', 'nothing', 'summarise']],
  ['refusal', true, ['draft', 'nothing', 'summarise']],
]

for (const [row, isStuck, expected] of CASES) {
  test(`${row}${isStuck ? ', stuck' : ''}: calls keep their results, unseen messages stay, and it makes room or says why not`, () => {
    const between = seeded(20_261_226)
    const actions = new Set()
    for (let round = 0; round < ROUNDS; round += 1) {
      const facts = randomFacts(between, isStuck)
      const { nodes, tokens } = facts.surface
      const { trigger, tail } = facts.limits
      const decision = decide(facts, row)
      const takesUnseen = isStuck && row !== 'trigger'
      const takeable = firstProtected(nodes, takesUnseen)
      const [draft] = facts.drafts
      actions.add(decision.draft ? 'draft' : decision.action)
      if (decision.action === 'nothing') {
        const fresh = tokensOf(nodes.slice(0, takeable).filter((node) => !node.isCheckpoint))
        assert.ok(['unseen', 'too_small', 'not_smaller'].includes(decision.reason))
        assert.ok(fresh < 1_000 + facts.recordTokens() + tail * 1.25, 'there was more than a tail to take')
        continue
      }
      const cut = decision.cut ?? decision.nodes.length
      const [taken, kept] = [nodes.slice(0, cut), nodes.slice(cut)]
      const stepsTaken = new Set(taken.flatMap(({ step }) => step ?? []))
      assert.ok(!kept.some(({ step }) => stepsTaken.has(step)), 'a call was parted from its result')
      assert.ok(cut <= takeable || (row === 'request' && isStuck && kept.length === 0))
      if (draft?.isUsers) assert.ok(decision.action === 'summarise' && cut >= draft.cut, "the user's draft was ignored")
      if (decision.draft) {
        const afresh = decide({ ...facts, drafts: [] }, row)
        const more = tokensOf(nodes.slice(cut, afresh.cut ?? afresh.nodes?.length ?? cut))
        const room = row === 'refusal' ? facts.mustFit : (trigger * 2) / 3
        assert.ok(leftBy(facts, draft) <= room || more <= tokens / 10, 'a new summary would have freed much more')
      } else if (decision.action === 'trim') {
        assert.ok(leftByTrim(facts, taken) <= (trigger * 2) / 3)
      } else {
        assert.ok(tokensOf(taken) - facts.recordTokens() >= 1_000, 'it frees nothing')
        const most = row === 'request' ? Math.min(tail * 1.25, tokens / 3) : tail * 1.25
        assert.ok(cut >= takeable || tokensOf(kept) <= most + 1e-6, 'the tail is too large')
        if (row === 'request' && isStuck) assert.ok(kept.length === 0 || FIXED + tokensOf(kept) <= facts.mustFit)
      }
    }
    assert.deepEqual([...actions].sort(), expected)
  })
}

test('a draft that is started is used, if the session goes on as it has', () => {
  const between = seeded(20_261_229)
  let started = 0
  for (let round = 0; round < ROUNDS; round += 1) {
    const trigger = between(24_000, 200_000)
    const limits = { trigger, tail: between(Math.floor(trigger / 10), Math.floor(trigger / 3)) }
    const step = between(500, 12_000)
    const nodes = []
    let draft
    for (;;) {
      nodes.push({ kind: 'reply', tokens: 50, opensCalls: 1 }, { kind: 'result', tokens: step, opensCalls: -1 })
      const facts = factsOf(nodes, limits, { trimmable: () => 0, drafts: draft ? [draft] : [] })
      if (facts.surface.tokens >= trigger) {
        assert.equal(decide(facts, 'trigger').draft, draft, JSON.stringify({ limits, step }))
        break
      }
      if (draft) assert.ok(isWorthKeeping(facts, draft))
      if (draft || facts.surface.tokens < trigger - Math.min(limits.tail, trigger / 5)) continue
      const cut = cutAhead(facts)
      if (cut !== null) draft = { cut, summaryTokens: 2_000, isUsers: false }
    }
    started += Number(Boolean(draft))
  }
  assert.ok(started > ROUNDS * 0.8, `only ${started} were started`)
})

test('a stuck session loses no more middles than it must, and unseen ones last', () => {
  const between = seeded(20_261_230)
  for (let round = 0; round < ROUNDS; round += 1) {
    const facts = randomFacts(between, true)
    const { nodes = [] } = decideTrim(facts)
    const spared = facts.surface.nodes.filter((node) => trimmable(node) && !nodes.includes(node))
    assert.ok(leftByTrim(facts, nodes) <= facts.mustFit || spared.length === 0)
    if (nodes.length === 0) continue
    assert.ok(nodes.some((one) => leftByTrim(facts, nodes) + trimmable(one) > facts.mustFit))
    assert.ok(nodes.every(({ seen }) => seen) || spared.every(({ seen }) => !seen))
    for (const node of spared) assert.ok(nodes.every((cut) => cut.seen !== node.seen || cut.tokens >= node.tokens))
  }
})

const replies = (sizes) => sizes.map((tokens) => ({ kind: 'reply', tokens }))
const LIMITS = { trigger: 60_000, tail: 20_000 }

test('the step at the edge of the tail is kept, unless it is huge', () => {
  const keptOf = (sizes) => sizes.slice(decide(factsOf(replies(sizes), LIMITS), 'trigger').cut)
  assert.deepEqual(keptOf([30_000, 3_000, 4_000, 9_000, 9_000]), [4_000, 9_000, 9_000])
  assert.deepEqual(keptOf([3_000, 3_000, 30_000, 9_000, 9_000]), [9_000, 9_000])
})

test('a draft is used up to two thirds of the trigger, and beyond that only if a new one frees little more', () => {
  const isUsed = (sizes) => {
    const drafts = [{ cut: 1, summaryTokens: 1_000, isUsers: false }]
    return 'draft' in decide(factsOf(replies(sizes), LIMITS, { drafts }), 'trigger')
  }
  assert.equal(isUsed([30_000, 10_000, 20_000]), true)
  assert.equal(isUsed([30_000, 10_001, 20_000]), false)
  assert.equal(isUsed([30_000, 6_000, 40_000]), true)
})

test('a second request in a row does nothing, unless it wants no tail or the session is stuck', () => {
  const facts = factsOf(replies([8_000, 8_000, 100]), LIMITS, { isFresh: true })
  assert.deepEqual(decide(facts, 'request'), { action: 'nothing', reason: 'just_compacted' })
  assert.equal(decide(facts, 'noTail').action, 'summarise')
  assert.equal(decide({ ...facts, mustFit: 20_000 }, 'request').action, 'summarise')
})

test('a subagent that began nearly full starts a draft only once it has grown by as much as is left', () => {
  const cutAfter = (own) => {
    const inherited = replies(Array(41).fill(1_000)).map((node) => ({ ...node, isInherited: true }))
    return cutAhead(factsOf([...inherited, ...replies(Array(own).fill(1_000))], LIMITS))
  }
  assert.equal(cutAfter(4), null)
  assert.ok(cutAfter(5) > 0)
})

test('a draft is started where a trim would only just make room', () => {
  const cutWith = (result) => {
    const read = [
      { kind: 'reply', tokens: 0, opensCalls: 1 },
      { kind: 'result', tokens: result, opensCalls: -1 },
    ]
    return cutAhead(factsOf([...read, ...replies(Array((41_000 - result) / 500).fill(500))], LIMITS))
  }
  assert.ok(cutWith(26_000) > 0)
  assert.equal(cutWith(28_000), null)
})

test('each refusal aims lower than the size that was refused', () => {
  assert.equal(sizeToFit(100_000), 90_000)
  assert.equal(sizeToFit(100_000, { tokens: 80_000, accepted: 70_000, isCertain: true }), 63_000)
  assert.equal(sizeToFit(100_000, { tokens: 80_000, accepted: 10_000, isCertain: true }), 36_000)
  assert.equal(sizeToFit(100_000, { tokens: 80_000, accepted: 90_000, isCertain: true }), 36_000)
  assert.equal(sizeToFit(100_000, { tokens: 80_000, accepted: 10_000, isCertain: false }), 9_000)
})

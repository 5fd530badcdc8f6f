import assert from 'node:assert/strict'
import test from 'node:test'
import { isPaused, isSummaryDue, nextStep } from '../../resources/bridge/compaction/decision.mjs'
import { endOfSeen, tokensOf } from '../../resources/bridge/compaction/span.mjs'
import { seeded } from './seeded.mjs'

const STEP = { kind: 'step' }
const NOW = { kind: 'request', tail: true }
const REFUSED = { kind: 'refused' }

const prompt = (tokens = 20) => [{ tokens, opensCalls: 0, trimmable: 0 }]
const reply = () => [{ tokens: 20, opensCalls: 0, trimmable: 0, isReply: true }]
const checkpoint = (tokens) => [{ tokens, opensCalls: 0, trimmable: 0, isCheckpoint: true }]
const reads = (...sizes) => [
  { tokens: 20, opensCalls: sizes.length, trimmable: 0, isReply: true },
  ...sizes.map((tokens) => ({ tokens, opensCalls: -1, trimmable: tokens > 2048 ? tokens - 1300 : 0 })),
]
const work = (tokens) => [prompt(), ...Array.from({ length: tokens / 2000 }, () => reads(1980)), reply()].flat()
const locked = (nodes) => nodes.map((node) => ({ ...node, isLocked: true }))

function readingOf(parts, known = {}) {
  const all = parts.flat()
  const lastReply = all.findLastIndex((node) => node.isReply)
  const nodes = all.map((node, index) => ({ ...node, seen: index <= lastReply }))
  const { fixedTokens = 9000 } = known
  const usual = { leastTokens: 500, trigger: 100_000, ownTail: null, keepsTail: true, budget: 150_000, isInTurn: true }
  return { ...usual, nodes, fixedTokens, tokens: fixedTokens + tokensOf(nodes), ...known }
}

/** Takes the steps for a goal, with each checkpoint as large as its shares allow. */
function play(reading, goal) {
  const done = []
  for (let left = reading; ; ) {
    const step = nextStep(left, goal, done)
    if (step.action === 'nothing') return { done, left, reason: step.reason }
    assert.ok(done.push(step) <= 4, 'the steps end')
    let { nodes } = left
    if (step.action === 'trim')
      nodes = nodes.map((node) =>
        step.nodes.includes(node) ? { ...node, tokens: node.tokens - node.trimmable, trimmable: 0 } : node,
      )
    if (step.action === 'checkpoint') {
      const unseen = tokensOf(nodes.slice(0, step.cut).filter((node) => !node.seen))
      const [made] = checkpoint(Math.min(step.most, step.base / 6 + 2000 + unseen))
      nodes = [{ ...made, seen: true }, ...nodes.slice(step.cut)]
    }
    left = { ...left, nodes, tokens: left.fixedTokens + tokensOf(nodes), isFresh: true }
  }
}

// The session, what else is known of it, the goal, and the steps or the reason for none.
const CASES = {
  'below the trigger': [[work(90_000)], {}, STEP, 'below_trigger'],
  'at the trigger': [[work(92_000)], {}, STEP, ['checkpoint']],
  'large old results at the trigger': [
    [prompt(), reads(45_000, 45_000), reads(2000), reply()],
    {},
    STEP,
    ['checkpoint'],
  ],
  'an estimate just after a checkpoint': [[checkpoint(9000), work(92_000)], { isFresh: true }, STEP, 'just_compacted'],
  'one large step that fits': [[prompt(), reads(50_000, 50_000)], {}, STEP, 'unseen'],
  'a large step after history': [[work(60_000), reads(50_000, 50_000)], {}, STEP, ['checkpoint']],
  'a step that cannot fit': [[work(60_000), reads(90_000, 70_000)], {}, STEP, ['checkpoint', 'trim']],
  'more results than the model can hold': [[prompt(), reads(...Array(90).fill(2000))], {}, STEP, ['checkpoint']],
  'a paste is coming, which the provider may take': [[work(60_000)], { budget: 40_000 }, STEP, 'below_trigger'],
  'a paste would leave no room to answer': [[work(60_000)], { budget: 40_000, isCutOff: true }, STEP, ['checkpoint']],
  'a paste that fills the model alone': [[work(60_000)], { budget: -1, isCutOff: true }, STEP, 'below_trigger'],
  'a refusal': [[work(60_000), reads(9000)], {}, REFUSED, ['checkpoint']],
  'a refusal of one step': [[prompt(), reads(30_000, 30_000)], {}, REFUSED, ['trim']],
  'a refusal of a paste spares it': [[work(20_000), prompt(900_000)], {}, REFUSED, ['checkpoint']],
  'a second refusal takes it': [[checkpoint(500), prompt(900_000)], { isFresh: true }, REFUSED, ['checkpoint']],
  'a refusal with nothing to free': [[prompt()], {}, REFUSED, 'too_small'],
  "a larger model's checkpoint": [
    [checkpoint(60_000), reply()],
    { trigger: 30_000, budget: 40_000 },
    STEP,
    ['checkpoint'],
  ],
  'a large fixed part, and little new': [[work(20_000)], { fixedTokens: 110_000 }, STEP, 'not_smaller'],
  'a large fixed part, and much new': [[work(60_000)], { fixedTokens: 110_000, budget: 900_000 }, STEP, ['checkpoint']],
  'Compact now': [[work(20_000)], {}, NOW, ['checkpoint']],
  'Compact now on a new session': [[prompt(), reply()], {}, NOW, 'too_small'],
  'notes as long as the history': [[work(6000)], { leastTokens: 5500 }, NOW, 'not_smaller'],
  'Compact now twice': [[checkpoint(5000), work(8000)], { isFresh: true }, NOW, 'just_compacted'],
  'and then with no tail': [[checkpoint(5000), work(8000)], { isFresh: true }, { ...NOW, tail: false }, ['checkpoint']],
  'and then with an edit': [[checkpoint(5000), work(8000)], { isFresh: true, hasEdit: true }, NOW, ['correct']],
  'a correction': [[checkpoint(5000), work(50_000)], { hasEdit: true }, { kind: 'correction' }, ['correct']],
  'a correction before signed thinking': [
    [locked([...checkpoint(5000), ...reply()])],
    {},
    { kind: 'correction' },
    'signed',
  ],
  'an edit before signed thinking': [[locked([...checkpoint(5000), ...reply()])], { hasEdit: true }, NOW, 'too_small'],
  'no trim between turns': [[prompt(), reads(90_000, 70_000)], { isInTurn: false }, NOW, 'unseen'],
}

for (const [name, [parts, known, goal, expected]] of Object.entries(CASES)) {
  test(name, () => {
    const { done, reason } = play(readingOf(parts, known), goal)
    assert.deepEqual(done.length > 0 ? done.map(({ action }) => action) : reason, expected)
  })
}

test('the tail is a tenth, up to 40,000 tokens, unless it is set or the route can keep none', () => {
  const tails = [
    [92_000, {}, 10_000],
    [700_000, { trigger: 678_464, budget: 744_000 }, 40_000],
    [92_000, { ownTail: 24_000 }, 24_000],
    [92_000, { keepsTail: false }, 0],
  ]
  for (const [tokens, known, tail] of tails) {
    const reading = readingOf([work(tokens)], known)
    assert.ok(Math.abs(tokensOf(reading.nodes.slice(nextStep(reading, STEP).cut)) - tail) <= 100, `${tail}`)
  }
})

test('the tail holds no signed thinking, also while another model is chosen', () => {
  const kept = (...parts) => {
    const reading = readingOf([locked(work(92_000)), ...parts])
    return tokensOf(reading.nodes.slice(nextStep(reading, STEP).cut))
  }
  assert.deepEqual([kept(), kept(prompt()), kept(work(4000))], [0, 20, 4040])
})

test('the fewest results are trimmed, and those that the model has not seen last', () => {
  const reading = readingOf([checkpoint(500), reads(30_000, 20_000), reads(80_000, 40_000)], { isFresh: true })
  const trimmedFor = (limit) =>
    nextStep(reading, { kind: 'fit', limit }, [{ action: 'checkpoint' }]).nodes.map(({ tokens }) => tokens)
  assert.deepEqual(trimmedFor(170_000), [30_000])
  assert.deepEqual(trimmedFor(100_000), [30_000, 20_000, 80_000])
})

test('a background summary starts at 80%, where it has enough to add', () => {
  const isDue = (parts, known) => isSummaryDue(readingOf(parts, known), 100_000)
  const inherited = work(70_000).map((node) => ({ ...node, isInherited: true }))
  assert.deepEqual([isDue([work(70_000)]), isDue([work(72_000)])], [false, true])
  assert.equal(isDue([inherited, work(2000)]), false)
  assert.equal(isDue([work(20_000)], { fixedTokens: 95_000 }), false)
})

test('any session: steps keep calls whole, spare what is unseen where that fits, and make the request fit', () => {
  const random = seeded(24)
  const size = () => [random(20, 2000), random(20, 2000), random(2000, 15_000), random(10, 90_000)][random(0, 3)]
  let belowTrigger = 0
  for (let round = 0; round < 3000; round += 1) {
    const budget = random(30_000, 300_000)
    const parts = [random(0, 1) ? checkpoint(random(500, 60_000)) : [], prompt(size())]
    for (let steps = random(1, 25); steps > 0; steps -= 1)
      parts.push(random(0, 4) ? reads(...Array.from({ length: random(1, 4) }, size)) : [...reply(), ...prompt(size())])
    const known = { budget, trigger: random(20_000, budget * 0.75), fixedTokens: random(1000, 20_000) }
    const reading = readingOf(parts, known)
    const { done, left } = play(reading, STEP)
    const context = `round ${round}`
    if (reading.tokens < reading.trigger) assert.deepEqual(done, [], context)
    assert.ok(left.tokens <= budget, context)
    for (const nodes of [left.nodes, reading.nodes.slice(0, endOfSeen(reading.nodes))])
      assert.equal(
        nodes.reduce((open, node) => open + node.opensCalls, 0),
        0,
        context,
      )
    const unseen = reading.nodes.filter((node) => !node.seen)
    const needed = reading.fixedTokens + tokensOf(unseen)
    if (needed < budget / 3)
      assert.ok(
        unseen.every((node) => left.nodes.includes(node)),
        context,
      )
    if (done.length > 0 && !isPaused(reading) && tokensOf(unseen) < (reading.trigger - reading.fixedTokens) / 5) {
      assert.ok(left.tokens < reading.trigger, context)
      belowTrigger += 1
    }
  }
  assert.ok(belowTrigger > 300)
})

import assert from 'node:assert/strict'
import test from 'node:test'
import { Breaker } from '../../resources/bridge/breaker.mjs'
import { isSupported } from '../../resources/bridge/host.mjs'
import { parsePolicy } from '../../resources/bridge/policy.mjs'
import { limitsFor, thresholdFor } from '../../resources/bridge/rule.mjs'
import { Tempo } from '../../resources/bridge/tempo.mjs'

const STOCK = { thresholdRatio: 0.8, headroomTokens: 65_536, maxTokens: 65_536, retainRatio: 0.16 }

function seeded(seed) {
  let state = seed
  return (low, high) => {
    state = (state * 48_271) % 2_147_483_647
    return low + (state % (high - low + 1))
  }
}

test('the rule matches whole-number arithmetic, and always leaves a tail that can fire', () => {
  const between = seeded(20_270_115)
  for (let round = 0; round < 20_000; round += 1) {
    const window = between(8_192, 10 ** between(5, 7))
    const reserve = between(0, window)
    const threshold = between(0, 1)
      ? { percent: between(20, 80), tokens: null }
      : { percent: null, tokens: between(20_000, 10_000_000) }
    const policy = {
      fit_small_windows: between(0, 1) === 1,
      retain_tokens: between(0, 1) ? between(0, 3_000_000) : null,
    }
    const limits = limitsFor({ window, reserve }, threshold, STOCK, policy)

    const budget = BigInt(window - reserve)
    const headroom = policy.fit_small_windows && budget / 4n < 65_536n ? budget / 4n : 65_536n
    const wanted = threshold.tokens ? BigInt(threshold.tokens) : (BigInt(window) * BigInt(threshold.percent)) / 100n
    const trigger = Number(wanted < budget - headroom ? wanted : budget - headroom)
    assert.equal(limits?.trigger, trigger > 0 ? trigger : undefined)
    if (!limits) continue
    assert.equal(limits.limitedBy, trigger < wanted ? 'window' : 'setting')
    assert.ok(limits.tail * 3 <= trigger && limits.tail <= (policy.retain_tokens ?? Number(budget) * 0.16))
    assert.ok(limits.summaryCap > 0 && (headroom === 0n || trigger + limits.summaryCap + reserve <= window))
  }
})

test('the narrowest scope wins, and one with no value borrows the next', () => {
  const policy = parsePolicy(
    JSON.stringify({
      threshold: { percent: 40, enabled: false },
      models: { 'p/m': { tokens: 100_000 } },
      sessions: { parent: { percent: 20 }, on: { enabled: true } },
    }),
  )
  const brief = (lineage, model) => Object.values(thresholdFor(policy, lineage, model))
  assert.deepEqual(brief(['child', 'parent'], 'p/m'), [true, 20, null, 'session', 'parent'])
  assert.deepEqual(brief(['constructor'], 'p/m'), [true, null, 100_000, 'model', 'p/m'])
  assert.deepEqual(brief(['on'], 'p/other'), [true, 40, null, 'session', 'on'])
  assert.deepEqual(brief(['other'], 'p/other'), [false, 40, null, 'global', null])
  assert.equal(thresholdFor(parsePolicy('{}'), ['any'], 'p/m').scope, 'dsh')
})

test('the breaker waits a minute, then twice as long, up to ten', () => {
  let now = 0
  const breaker = new Breaker(() => now)
  for (const seconds of [60, 120, 240, 480, 600, 600]) {
    breaker.trip('failed', 'no')
    now += seconds * 1000 - 1
    assert.ok(breaker.isOpen())
    now += 1
    assert.ok(!breaker.isOpen())
  }
  breaker.reset()
  breaker.trip('failed', 'no')
  now += 60_000
  assert.ok(!breaker.isOpen())
})

test('a jump of the wall clock does not move the breaker', (context) => {
  const breaker = new Breaker()
  breaker.trip('failed', 'no')
  context.mock.method(Date, 'now', () => 4_000_000_000_000)
  assert.ok(breaker.isOpen())
})

test('versions', () => {
  const versions = ['0.1.5-rc.1', '0.2.0', '0.2.1-rc.2', '0.2.10', '1.0.0']
  assert.deepEqual(versions.map(isSupported), [false, false, true, true, true])
})

function racingTempo() {
  const tempo = new Tempo()
  const paces = Array.from({ length: 10 }, (_, index) => tempo.paceOf('assistant/message', index * 30))
  assert.deepEqual(paces, [...Array(4).fill('now'), ...Array(6).fill('lazy')])
  return tempo
}

test('a slow reply is reported at once; one pause does not end a race, and two do', () => {
  const repliesAt = (times) => {
    const tempo = racingTempo()
    return times.map((now) => tempo.paceOf('assistant/message', now))
  }
  assert.deepEqual(repliesAt([1000, 1030]), ['now', 'lazy'])
  assert.deepEqual(repliesAt([1000, 2000, 2030]), ['now', 'now', 'now'])
})

test('a race holds back no compaction, no end of a turn, and nothing after a pause', () => {
  assert.equal(racingTempo().paceOf('step/start', 280), 'lazy')
  assert.equal(racingTempo().paceOf('step/start', 1000), 'soon')
  assert.equal(racingTempo().paceOf('compaction/start', 280), 'soon')
  assert.equal(racingTempo().paceOf('turn/end', 280), 'soon')
})

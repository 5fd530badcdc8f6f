import assert from 'node:assert/strict'
import test from 'node:test'
import { Breaker } from '../../resources/bridge/compaction/breaker.mjs'

const SIZE = { tokens: 100_000, budget: 120_000 }

test('the breaker waits a minute, then twice as long, up to ten', () => {
  let now = 0
  const breaker = new Breaker(() => now)
  for (const seconds of [60, 120, 240, 480, 600, 600]) {
    breaker.trip('failed', 'no', SIZE)
    now += seconds * 1000 - 1
    assert.ok(breaker.isOpen())
    now += 1
    assert.ok(!breaker.isOpen())
  }
  breaker.reset()
  breaker.trip('failed', 'no', SIZE)
  now += 60_000
  assert.ok(!breaker.isOpen())
})

test('a jump of the wall clock does not move the breaker', (context) => {
  const breaker = new Breaker()
  breaker.trip('failed', 'no', SIZE)
  context.mock.method(Date, 'now', () => 4_000_000_000_000)
  assert.ok(breaker.isOpen())
})

test('the pause ends early, once, half way to the end of the budget', () => {
  const breaker = new Breaker(() => 0)
  breaker.trip('failed', 'no', SIZE)
  assert.deepEqual([breaker.allows(109_999), breaker.allows(110_000)], [false, true])
  breaker.trip('failed', 'no', { ...SIZE, tokens: 110_000 })
  assert.ok(!breaker.allows(119_999))
})

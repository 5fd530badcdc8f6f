import assert from 'node:assert/strict'
import test from 'node:test'
import { conditionOf, failureOf } from '../../resources/bridge/sessions/condition.mjs'

const AT = 1_800_000_000_000
const CALM = { state: 'idle', active_at: AT - 1, typed_at: AT - 1, used_tokens: 50_000, trigger_tokens: 100_000 }
const failed = (cause, error = 'SERVER') => ({ ok: false, at: new Date(AT).toISOString(), cause, error })
const LATER = { active_at: AT + 1, typed_at: AT + 1 }

const CASES = [
  ['nothing to tell', {}, 'normal', false],
  ['a compaction hides an earlier failure', { state: 'compacting', last: failed('manual') }, 'compacting', false],
  ['a failed request', { last: failed('manual'), ahead: 'ready' }, 'failed', true],
  ['a failed request, a turn later', { last: failed('manual'), active_at: AT + 1, ahead: 'ready' }, 'ready', false],
  ['a failure inside a turn that has ended', { last: failed('overflow'), active_at: AT + 1 }, 'failed', true],
  ['the same when the user has been back', { last: failed('overflow'), ...LATER }, 'normal', false],
  ['the same above the trigger', { last: failed('threshold'), ...LATER, used_tokens: 100_000 }, 'failed', true],
  ['a cancel', { last: failed('manual', 'CANCELLED') }, 'normal', false],
  ['a failed summary', { summary_problem: { error: 'LATE' } }, 'normal', false],
  ['off', { blocked_by: 'off', trigger_tokens: null, breaker: {} }, 'off', false],
  ['a block that the user chose', { blocked_by: 'auto_disabled' }, 'blocked', false],
  ['any other block', { blocked_by: 'no_budget' }, 'blocked', true],
  ['a pause', { breaker: {}, used_tokens: 120_000 }, 'paused', true],
  ['a pause in the archive', { breaker: {}, archived: true }, 'paused', false],
  ['a pause in a finished subagent', { breaker: {}, parent_id: 'parent' }, 'paused', false],
  ['at the trigger', { used_tokens: 100_000, ahead: 'ready' }, 'due', false],
  ['the estimate after a compaction', { used_tokens: 900_000, just_compacted: true }, 'normal', false],
  ['a summary under way', { ahead: 'preparing' }, 'preparing', false],
]

for (const [name, facts, condition, needsAttention] of CASES) {
  test(name, () => {
    const chosen = conditionOf({ ...CALM, ...facts })
    assert.deepEqual([chosen.condition, chosen.needs_attention], [condition, needsAttention])
    assert.equal(chosen.failure !== null, condition === 'failed')
  })
}

test('a session is near from nine tenths of its trigger', () => {
  const nearAt = (used_tokens) => conditionOf({ ...CALM, used_tokens }).near
  assert.deepEqual([89_999, 90_000, 200_000].map(nearAt), [false, true, true])
})

test("DSH's words are quoted only where they can add something", () => {
  const of = (error) => failureOf({ error, error_text: 'words' })
  assert.deepEqual(of('RATE_LIMIT'), { kind: 'RATE_LIMIT', text: 'words', status: null })
  assert.deepEqual(of('HTTP_503'), { kind: 'SERVER', text: 'words', status: 503 })
  assert.deepEqual(of('HTTP_418'), { kind: 'INVALID_REQUEST', text: 'words', status: 418 })
  assert.deepEqual(of(null), { kind: 'FAILED', text: 'words', status: null })
  for (const kind of ['SHORT_READ', 'SUMMARY_OFF_TOPIC', 'LATE', 'GAVE_WAY'])
    assert.deepEqual(of(kind), { kind, text: null, status: null })
})

import assert from 'node:assert/strict'
import test from 'node:test'
import { codeOfWords, failureOf, isAboutTokens, isForSize, retryDelayOf } from '../../resources/bridge/dsh/failures.mjs'

// Whether it is for the size, whether it tells a limit in tokens, and the failure.
const FAILURES = [
  ['yes', true, 'CONTEXT_WINDOW_EXCEEDED', 'maximum context length', 400],
  ['yes', true, 'CONTEXT_WINDOW_EXCEEDED', '400 prompt is too long: 9 tokens'],
  ['yes', false, 'CONTEXT_WINDOW_EXCEEDED', '400 the image count exceeds the limit of 20'],
  ['yes', false, 'INVALID_REQUEST', 'no words at all', 413],
  ['yes', false, 'CONTEXT_WINDOW_EXCEEDED', '413 status code (no body)'],
  ['no', false, 'CONTEXT_WINDOW_EXCEEDED', '429 Too many tokens, please wait'],
  ['maybe', false, 'CONTEXT_WINDOW_EXCEEDED', 'pi-ai detected context overflow'],
  ['maybe', false, 'RATE_LIMIT', '429 Request too large for this model on tokens per min'],
  ['maybe', false, 'INVALID_REQUEST', 'the prompt is too long', 400],
  ['maybe', false, 'QUOTA', 'upgrade your plan', 402],
  ['maybe', false, 'CONTEXT_WINDOW_EXCEEDED', '429 Your input exceeds the context window'],
  ['maybe', false, 'SERVER', '500'],
  ['maybe', false, 'AUTH', '400 the limit is 403 messages'],
  ['no', false, 'RATE_LIMIT', 'The request queue is too long', 429],
  ['no', false, 'QUOTA', 'Usage exceeds the token limit of this key', 429],
  ['no', false, 'AUTH', 'request too large', 403],
  ['no', false, 'AUTH', 'bad key'],
  ['no', false, 'ABORTED', 'aborted'],
]

test('a failure means the same in an error and in the log', () => {
  for (const [size, tokens, code, message, status] of FAILURES) {
    const logged = { code, message, status }
    for (const error of [logged, Object.assign(new Error(message), { code, failure: logged })])
      assert.deepEqual([isForSize(failureOf(error)), isAboutTokens(failureOf(error))], [size, tokens], message)
  }
})

test("a summary is sent again by DSH's own policy", () => {
  const policy = { mode: 'normal', retryableCodes: ['ODD'], maxRetries: 3, initialDelayMs: 100, maxDelayMs: 300 }
  const delays = (failure, own = policy) =>
    [0, 1, 2, 3].map((retries) => retryDelayOf(own, failureOf(failure), retries))
  assert.deepEqual(delays({ code: 'ODD' }), [100, 200, 300, null])
  assert.deepEqual(delays({ code: 'ODD', providerRetryAfterMs: 250 }), [250, 250, 300, null])
  assert.deepEqual(delays({ code: 'SERVER' }), [null, null, null, null])
  assert.deepEqual(delays({ code: 'SERVER' }, { ...policy, mode: 'always' }), [100, 200, 300, 300])
})

test("a provider's words are never taken for the user's cancel, or for a changed session", () => {
  for (const words of ['Connection aborted', 'The operation was cancelled upstream', 'This model is no longer offered'])
    assert.equal(codeOfWords(words), 'FAILED')
  assert.equal(codeOfWords('DeepSeek Messages request aborted'), 'CANCELLED')
  assert.equal(codeOfWords('compaction: session surface changed during summarization'), 'CHANGED')
})

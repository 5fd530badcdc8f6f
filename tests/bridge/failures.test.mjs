import assert from 'node:assert/strict'
import test from 'node:test'
import { classify } from '../../resources/bridge/dsh/failures.mjs'

const FAILURES = [
  ['too_large', 'CONTEXT_WINDOW_EXCEEDED', 'maximum context length'],
  ['too_large', 'INVALID_REQUEST', 'no words at all', 413],
  ['too_large', 'INVALID_REQUEST', '413 status code (no body)'],
  ['too_large', 'INVALID_REQUEST', 'prompt is too long: 210000 tokens > 200000 maximum', 400],
  ['too_large', 'SERVER', '500 the request exceeds the available context size'],
  ['too_large', 'RATE_LIMIT', '429 Request too large for this model on tokens per min'],
  ['too_large', 'INVALID_REQUEST', 'The input token count (9) exceeds the maximum number of tokens allowed (8).', 400],
  ['too_large', 'INVALID_REQUEST', '输入内容过长', 400],
  ['rate_limit', 'RATE_LIMIT', '429 Too many tokens, please wait before trying again'],
  ['transient', 'INVALID_REQUEST', 'upstream is busy', 503],
  ['transient', 'INVALID_REQUEST', '503 {"type":"invalid_request_error"}'],
  ['transient', 'TRANSPORT', 'other side closed'],
  ['refused', 'INVALID_REQUEST', 'InvalidParameter', 400],
  ['transient', 'SERVER', 'context deadline exceeded (Client.Timeout or context cancellation while reading body)', 500],
  ['refused', 'INVALID_REQUEST', 'max_tokens exceeds the output token limit of this model', 400],
  ['final', 'INVALID_REQUEST', 'You have exceeded your daily token limit', 400],
  ['final', 'INVALID_REQUEST', 'Your credit balance is too low to access the API', 400],
  ['final', 'INVALID_REQUEST', 'You have reached your specified API usage limits', 400],
  ['transient', 'SERVER', 'The request took too long to complete', 504],
  ['transient', 'SERVER', '当前模型请求量过大，请稍后再试', 503],
  ['rate_limit', 'RATE_LIMIT', 'The request queue is too long', 429],
  ['too_large', 'SERVER', 'prompt too long', 500],
  ['final', 'QUOTA', 'Usage exceeds the token limit of this key', 429],
  ['refused', 'HTTP_422', 'cannot process', 422],
  ['final', 'AUTH', 'bad key', 401],
  ['final', 'QUOTA', 'insufficient balance', 402],
]

test('a failure has the same kind in an error and in the log', () => {
  for (const [kind, code, message, status] of FAILURES) {
    const failure = { code, message, status }
    assert.equal(classify(failure).kind, kind, message)
    assert.equal(classify(Object.assign(new Error(message), { code, failure })).kind, kind, message)
  }
})

test("the bridge's own errors, and no error, are final", () => {
  assert.equal(classify(new Error('the prompt is too long')).kind, 'final')
  assert.deepEqual(classify(undefined), { kind: 'final', code: 'FAILED', status: null, retryAfterMs: 0 })
})

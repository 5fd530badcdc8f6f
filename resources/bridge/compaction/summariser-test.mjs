// One small real summary of built-in text, made and checked as a compaction's is. No session is involved.
import { failureOf } from '../dsh/failures.mjs'
import { inputOfText } from '../dsh/transcript.mjs'
import { keyOf } from '../models.mjs'
import { PROMPTS } from './instruction.mjs'
import { Spending } from './spending.mjs'
import { writeSummary } from './summary-writer.mjs'

/** @param {Engine} engine @param {Summariser} summariser @param {Policy} policy @param {string | undefined} effort */
export async function testSummariser(engine, summariser, policy, effort) {
  const spending = new Spending()
  const startedAt = Date.now()
  const assignment = {
    control: { engine, summarisers: [summariser] },
    agent: null,
    policy,
    effort,
    focus: '',
    cached: undefined,
    scale: 1,
    largest: summariser.cap,
    edited: '',
    spending,
    signal: new AbortController().signal,
    timeoutMs: policy.guard.compaction_timeout_ms,
  }
  const error = await writeSummary(assignment, inputOfText(PROMPTS.test)).then(
    () => null,
    (failure) => failure,
  )
  return {
    model: keyOf(summariser),
    ok: !error,
    duration_ms: Date.now() - startedAt,
    usage: spending.usage,
    error: error && failureOf(error).code,
    error_status: error && failureOf(error).status,
    error_text: error && String(error.message),
  }
}

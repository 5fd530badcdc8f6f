// Chooses what is most worth knowing about a session. The choice goes into its report, so that the app, the command
// line and the pill in DSH's page only have to put it into words.
import fs from 'node:fs'

/**
 * The first row whose `codes` match the whole of an error code decides. A `kind` of null is the code itself. `quotes`
 * is false where the bridge raised the error, since DSH's words then add nothing to ours. The app reads this table too,
 * for the lines of the history.
 * @type {{codes: string, kind: string | null, quotes: boolean}[]}
 */
const FAILURE_KINDS = JSON.parse(fs.readFileSync(new URL('../failure-kinds.json', import.meta.url), 'utf8'))
const NEAR_SHARE = 0.9
/** The user chose these, so a mark on the icon would only nag. */
const CHOSEN_BLOCKS = ['auto_disabled', 'no_engine']

/**
 * @typedef {{error: string | null, error_status?: number | null, error_text?: string | null}} Coded
 * @typedef {{kind: string, text: string | null, status: number | null}} Failure
 * @typedef {'compacting' | 'failed' | 'off' | 'blocked' | 'paused' | 'due' | 'ready' | 'preparing' | 'normal'} Condition
 *
 * @typedef {object} Facts the parts of a report that the choice depends on
 * @property {string} state
 * @property {number} active_at
 * @property {number} typed_at
 * @property {string | null} [parent_id]
 * @property {boolean} [archived]
 * @property {string | null} [blocked_by]
 * @property {unknown} [breaker]
 * @property {string | null} [ahead]
 * @property {number | null} [used_tokens]
 * @property {number | null} [trigger_tokens]
 * @property {boolean} [just_compacted]
 * @property {(Coded & {ok: boolean, at: string, cause: string}) | null} [last]
 * @property {Coded | null} [summary_problem]
 */

/** @param {Coded} coded @returns {Failure} */
export function failureOf({ error, error_status = null, error_text = null }) {
  const code = error ?? 'FAILED'
  const row = FAILURE_KINDS.find(({ codes }) => new RegExp(`^(?:${codes})$`).test(code))
  const kind = row?.kind ?? code
  if (row?.quotes === false) return { kind, text: null, status: null }
  return { kind, text: error_text, status: error_status ?? (Number(code.match(/^HTTP_(\d{3})$/)?.[1]) || null) }
}

/** The size just after a compaction is an estimate, and never fires. @param {Facts} report @param {number} share */
const hasReached = ({ used_tokens, trigger_tokens, just_compacted }, share) =>
  !just_compacted && Boolean(trigger_tokens) && (used_tokens ?? 0) >= Number(trigger_tokens) * share

/**
 * A failed request is news until the next turn. A compaction that failed by itself did so inside a turn, so it is news
 * until the user has been back, and for as long as the session stays above its trigger.
 * @param {Facts} report
 */
function presentFailureOf(report) {
  const { last } = report
  if (!last || last.ok || last.error === 'CANCELLED' || report.state === 'compacting') return null
  const at = Date.parse(last.at)
  const isNews = last.cause === 'manual' ? report.active_at <= at : report.typed_at <= at || hasReached(report, 1)
  return isNews ? failureOf(last) : null
}

/** @param {Facts} report */
export function conditionOf(report) {
  const { state, blocked_by, ahead, summary_problem } = report
  const failure = presentFailureOf(report)
  /** @type {[Condition, unknown][]} */
  const ranking = [
    ['compacting', state === 'compacting'],
    ['failed', failure],
    ['off', blocked_by === 'off'],
    ['blocked', blocked_by],
    ['paused', report.breaker],
    ['due', hasReached(report, 1)],
    ['ready', ahead === 'ready'],
    ['preparing', ahead === 'preparing'],
  ]
  const condition = ranking.find(([, holds]) => holds)?.[0] ?? 'normal'
  const isFinished = report.archived || (report.parent_id && state === 'idle')
  const isTrouble = ['failed', 'paused'].includes(condition)
  const isBlockedByChance = condition === 'blocked' && !CHOSEN_BLOCKS.includes(String(blocked_by))
  return {
    condition,
    near: hasReached(report, NEAR_SHARE),
    needs_attention: !isFinished && (isTrouble || isBlockedByChance),
    failure,
    summary_failure: summary_problem ? failureOf(summary_problem) : null,
  }
}

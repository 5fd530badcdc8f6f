// A compaction's line in the history, made from what DSH logged and from what its job knows beside that.
import { codeOfWords, failureOf } from '../dsh/failures.mjs'
import { NO_MODEL } from '../dsh/log.mjs'
import { keyOf } from '../models.mjs'

const MAX_ERROR_LENGTH = 600

/** @param {string | null} text DSH's words @param {unknown} error the job's own, if it has one */
function errorFieldsOf(text, error) {
  if (text === null) return { error: null, error_status: null, error_text: null }
  const { code, status } = failureOf(error)
  return {
    error: error ? code : codeOfWords(text),
    error_status: status,
    error_text: text.slice(0, MAX_ERROR_LENGTH),
  }
}

/**
 * @param {string} sessionId
 * @param {LoggedCompaction} logged
 * @param {Partial<LiveRecord> & Pick<LiveRecord, 'before_tokens' | 'after_tokens'>} known
 * @param {unknown} [error]
 * @returns {LiveRecord}
 */
export function recordOf(sessionId, logged, known, error) {
  const { summary } = logged
  const hasModel = summary !== null && summary.model.provider !== NO_MODEL.outline.provider
  const isEdited = summary !== null && keyOf(summary.model) === keyOf(NO_MODEL.user)
  const isTrim = summary === null && logged.error === null
  const duration = Math.max(0, logged.endedAt - logged.startedAt)
  const given = Object.entries(known).filter(([, value]) => value !== undefined)
  return {
    version: 1,
    session_id: sessionId,
    at: new Date(logged.endedAt).toISOString(),
    cause: logged.inTurn ? 'threshold' : 'manual',
    ok: logged.error === null,
    duration_ms: duration,
    summariser: hasModel ? keyOf(summary.model) : null,
    restore_seq: logged.startSeq - 1,
    end_seq: logged.endSeq,
    method: isTrim ? 'trim' : summary && !hasModel && !isEdited ? 'outline' : 'summary',
    waited_ms: logged.inTurn ? duration : logged.endedAt - (logged.promptedAt ?? logged.endedAt),
    attempts: hasModel || logged.error !== null ? 1 : 0,
    usage: summary?.usage ?? null,
    ahead: false,
    summary: hasModel || isEdited ? 'new' : null,
    edited: isEdited,
    summary_error: null,
    summarised_nodes: summary?.nodes ?? 0,
    summarised_tokens: summary?.tokens ?? 0,
    trimmed_nodes: logged.trimmedNodes,
    trimmed_tokens: logged.trimmedTokens,
    kept_nodes: null,
    kept_tokens: null,
    ...errorFieldsOf(logged.error, error),
    .../** @type {typeof known} */ (Object.fromEntries(given)),
  }
}

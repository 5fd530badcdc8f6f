// How large a request a session's model can answer.
import { sum } from '../tokens.mjs'

/** pi-ai lowers `max_tokens` to what is left of the window after this reserve, and counts 3.5 characters as a token. */
export const PI_AI = { reserve: 4096, overcount: 4 / 3.5 }
const SHORT_ANSWER_TOKENS = 2000

/**
 * The size that the session may have.
 * @param {Pick<Plan, 'capacity' | 'model'>} plan
 * @param {Surface} surface
 * @param {number} incoming what the request will hold beside it
 */
export function budgetOf({ capacity: { window, reserve }, model }, { nodes, tokens, fixedTokens }, incoming) {
  if (!window) return Infinity
  const declared = window - reserve - incoming
  const source = nodes.findLast((node) => node.isReply)?.message?.source
  if (source?.provider !== model.provider || source.replayState?.response?.kind !== 'pi-ai') return declared
  // Past this size pi-ai leaves no room to answer, and the turn ends with a cut-off reply and no error.
  const counted = (fixedTokens + sum(nodes.map((node) => (node.returns ? 0 : node.meterTokens)))) * PI_AI.overcount
  const allowed = window - PI_AI.reserve - SHORT_ANSWER_TOKENS - incoming * PI_AI.overcount
  return Math.min(declared, (allowed * tokens) / counted)
}

/** The model and effort under which the provider has cached the session. @param {Session} session @returns {Selection | undefined} */
export const lastRequestOf = (session) => session.requestHeader()?.config

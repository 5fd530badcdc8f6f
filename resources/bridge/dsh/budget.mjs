// How large a request a session's model can answer.
import { sum } from '../tokens.mjs'

/** pi-ai lowers `max_tokens` to what is left of the window after this reserve, and counts 3.5 characters as a token. */
export const PI_AI = { reserve: 4096, overcount: 4 / 3.5 }
const SHORT_ANSWER_TOKENS = 2000

/** Some models declare their whole window, or more, as their output limit. @param {Capacity} capacity */
export const declaredBudgetOf = ({ window, reserve }) => (window ? window - (reserve < window ? reserve : 0) : Infinity)

/**
 * A finished reply names its adapter, and a stopped one does not. Until one has come, as after a switch, any provider
 * but DeepSeek's is taken for pi-ai's.
 * @param {ModelId} model
 * @param {SurfaceNode[]} nodes
 */
function usesPiAi({ provider }, nodes) {
  const source = nodes.findLast(({ message }) => message?.source?.replayState)?.message?.source
  return source?.provider === provider
    ? source.replayState.response?.kind === 'pi-ai'
    : !provider.startsWith('deepseek-')
}

/**
 * @param {Pick<Plan, 'capacity' | 'model'>} plan
 * @param {Surface} surface
 * @param {number} incoming what the request will hold beside it
 * @returns {{budget: number, cutOffAt: number}} `budget` is the size that the session may have. Past `cutOffAt` the
 *   adapter leaves no room to answer, and the turn ends with a cut-off reply and no error
 */
export function budgetOf({ capacity, model }, { nodes, tokens, fixedTokens }, incoming) {
  const { window, reserve } = capacity
  if (!window || !usesPiAi(model, nodes)) return { budget: declaredBudgetOf(capacity) - incoming, cutOffAt: Infinity }
  const counted = (fixedTokens + sum(nodes.map((node) => (node.returns ? 0 : node.meterTokens)))) * PI_AI.overcount
  const allowed = window - PI_AI.reserve - SHORT_ANSWER_TOKENS - incoming * PI_AI.overcount
  const cutOffAt = (allowed * tokens) / counted
  // pi-ai lowers the output limit to what is left, so a very large one holds nothing back.
  return { budget: Math.min(window - Math.min(reserve, window / 2) - incoming, cutOffAt), cutOffAt }
}

/** The model and effort under which the provider has cached the session. @param {Session} session @returns {Selection | undefined} */
export const lastRequestOf = (session) => session.requestHeader()?.config

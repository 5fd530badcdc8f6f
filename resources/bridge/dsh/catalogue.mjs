// DSH's models. Any plugin can answer a lookup, so each has a deadline, after which its last answer stands.
import { setTimeout as sleep } from 'node:timers/promises'
import { keyOf } from '../models.mjs'

const DEADLINE_MS = 1000
const ASK_AGAIN_MS = 30_000

export class Catalogue {
  /** @param {Context} ctx @param {() => void} onLateAnswer */
  constructor(ctx, onLateAnswer) {
    this.ctx = ctx
    this.onLateAnswer = onLateAnswer
    /** @type {Map<string, any>} */
    this.answers = new Map()
    /** @type {Map<string, {askedAt: number, waited: Promise<unknown>}>} */
    this.pending = new Map()
    /** Lookups that missed their deadline. Nothing waits for one again until it has answered in time. @type {Set<string>} */
    this.slow = new Set()
    /** The smallest request that each model's provider refused for its number of tokens. @type {Map<string, number>} */
    this.refusedAt = new Map()
  }

  /** @param {string} key @param {(llm: any) => Promise<unknown>} ask @returns {Promise<any>} null if DSH failed */
  async lookUp(key, ask) {
    const now = performance.now()
    let lookup = this.pending.get(key)
    if (!lookup || now - lookup.askedAt > ASK_AGAIN_MS) {
      const timer = new AbortController()
      const answered = (async () => ask(this.ctx.get('llm')))()
        .catch(() => null)
        .then((answer) => {
          const changed = this.slow.has(key) && JSON.stringify(answer) !== JSON.stringify(this.answers.get(key))
          if (performance.now() - now < DEADLINE_MS) this.slow.delete(key)
          this.answers.set(key, answer)
          this.pending.delete(key)
          timer.abort()
          if (changed) this.onLateAnswer()
        })
      const overdue = sleep(DEADLINE_MS, null, { signal: timer.signal }).then(
        () => this.slow.add(key),
        () => {},
      )
      lookup = { askedAt: now, waited: Promise.race([answered, overdue]) }
      this.pending.set(key, lookup)
    }
    if (!this.slow.has(key)) await lookup.waited
    return this.answers.get(key)
  }

  /** Both numbers are null for a model that DSH cannot resolve. @param {ModelId} id */
  async info(id) {
    const info = await this.lookUp(`info ${keyOf(id)}`, (llm) => llm.resolveModelInfo(id.provider, id.model))
    return {
      window: /** @type {number | null} */ (info?.context?.contextWindow ?? null),
      maxTokens: /** @type {number | null} */ (info?.defaultMaxTokens ?? null),
      efforts: /** @type {string[]} */ (info?.reasoning?.efforts.map((/** @type {any} */ effort) => effort.id) ?? []),
    }
  }

  /** @param {string} provider @returns {Promise<any[]>} */
  async listing(provider) {
    return (await this.lookUp(`list ${provider}`, (llm) => llm.listModels(provider))) ?? []
  }

  /** Adapters resolve any id to a default window, so only the listing tells that a model has gone. @param {ModelId} id */
  async offers(id) {
    return (await this.listing(id.provider)).some((model) => model.id === id.model)
  }

  /** @param {ModelId} id @param {number} tokens */
  noteRefusal(id, tokens) {
    this.refusedAt.set(keyOf(id), Math.min(tokens, this.refusedAt.get(keyOf(id)) ?? tokens))
  }

  /** @param {ModelId} id @param {number} tokens */
  noteAccepted(id, tokens) {
    if (tokens >= (this.refusedAt.get(keyOf(id)) ?? Infinity)) this.refusedAt.delete(keyOf(id))
  }

  async all() {
    const providers = this.ctx.get('llm').listProviders()
    /** @param {{id: string, name?: string}} provider */
    const modelsOf = async (provider) =>
      Promise.all(
        (await this.listing(provider.id)).map(async ({ id, name }) => ({
          provider: provider.id,
          provider_name: provider.name ?? provider.id,
          model: id,
          name,
          window_tokens: (await this.info({ provider: provider.id, model: id })).window,
        })),
      )
    return (await Promise.all(providers.map(modelsOf))).flat()
  }
}

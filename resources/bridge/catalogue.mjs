// DSH's models. An instance remembers its answers, so make a new one for each plan or frame.
import { keyOf } from './policy.mjs'

export class Catalogue {
  /** @param {Context} ctx */
  constructor(ctx) {
    this.llm = ctx.get('llm')
    /** @type {Map<string, Promise<{window: number | null, maxTokens: number | null}>>} */
    this.infos = new Map()
    /** @type {Map<string, Promise<any[]>>} */
    this.listings = new Map()
  }

  /** Both numbers are null for a model that DSH cannot resolve. @param {Route} route */
  info(route) {
    const answer =
      this.infos.get(keyOf(route)) ??
      (async () => {
        const info = await this.llm.resolveModelInfo(route.provider, route.model).catch(() => null)
        return { window: info?.context?.contextWindow ?? null, maxTokens: info?.defaultMaxTokens ?? null }
      })()
    this.infos.set(keyOf(route), answer)
    return answer
  }

  /** @param {string} provider @returns {Promise<any[]>} */
  listing(provider) {
    const answer = this.listings.get(provider) ?? this.llm.listModels(provider).catch(() => [])
    this.listings.set(provider, answer)
    return answer
  }

  /** Adapters resolve any id to a default window, so only the listing tells that a model has gone. @param {Route} route */
  async offers(route) {
    return (await this.listing(route.provider)).some((model) => model.id === route.model)
  }

  async all() {
    const models = []
    for (const provider of this.llm.listProviders()) {
      for (const { id, name } of await this.listing(provider.id)) {
        const { window } = await this.info({ provider: provider.id, model: id })
        models.push({
          provider: provider.id,
          provider_name: provider.name ?? provider.id,
          model: id,
          name,
          window_tokens: window,
        })
      }
    }
    return models
  }
}

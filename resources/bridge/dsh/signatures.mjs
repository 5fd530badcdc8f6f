// Anthropic's newer models sign each thinking block, and refuse it once anything before it has changed. pi-ai has such
// blocks dropped on its built-in routes, but not on a custom one. There a kept tail or a withdrawn tool would end the
// session as soon as the bridge is gone.

/** Whether this model's thinking may be bound to all that came before it. @param {Context} ctx @param {ModelId} id */
export function bindsThinking(ctx, { provider, model }) {
  const routes = ctx.get('llm')?.adapters?.get(provider)?.adapter.current?.()
  const isCustom = routes?.profiles?.get(provider)?.api === 'anthropic-messages'
  const entry = isCustom ? routes.models.getModel(provider, model) : undefined
  return Boolean(entry?.reasoning && !entry.compat?.supportsMidConvoEffort)
}

/** @param {Message | null} message */
export const isSigned = (message) =>
  Boolean(message?.source?.replayState?.blocks?.some((/** @type {any} */ block) => block?.thinkingSignature))

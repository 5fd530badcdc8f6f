// Has DSH's engine shrink one session. Only DSH writes the log: the bridge picks the span and supplies the checkpoint.
// One engine serves every session of a preset, so nothing is assigned to it: each call runs on a view of its own.

/** @typedef {(signal?: AbortSignal) => Promise<Checkpoint | undefined>} Supplier undefined leaves it to DSH's summariser */

/** Between turns DSH always keeps the last node. To take that one too, its choice is shown one more. */
const PLACEHOLDER = { seq: -1, type: 'user/message' }

/** @param {object} base @param {Record<string, unknown>} values */
export const viewOf = (base, values) =>
  Object.create(base, Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])))

/** A context is a proxy that looks services up by its own identity, so it cannot be a prototype. @param {Context} ctx @param {Record<string, unknown>} services */
export const viewOfContext = (ctx, services) =>
  new Proxy({}, { get: (_, key) => (Object.hasOwn(services, key) ? services[String(key)] : ctx[key]) })

/** @param {Checkpoint} checkpoint */
function resultOf({ texts, model: { provider, model }, usage }) {
  const counts = usage && {
    inputTokens: usage.input_tokens,
    cacheReadTokens: usage.cache_read_tokens,
    outputTokens: usage.output_tokens,
  }
  return { summary: texts.map((text) => ({ type: 'text', text })), provider, model, ...(counts && { usage: counts }) }
}

/** DSH's own trim, span and summary, at the bridge's trigger. @param {Agent} agent @param {Control} control @param {Occasion} occasion */
export function compactAsDsh(agent, { engine, config }, { when, signal, rest = [] }) {
  const methods = Object.getPrototypeOf(engine)
  // The prototype's `compactPressure` goes past the bridge's wrapper.
  const view = viewOf(engine, { config, compactPressure: methods.compactPressure })
  if (when === 'idle') return methods.compactNow.call(view, agent, signal, ...rest)
  return methods.compactIfNeeded.call(view, agent, when === 'overflow' ? 'context-overflow' : 'pressure', signal)
}

/** @param {Control} control @param {Supplier} supply */
function supplyingView({ engine, config }, supply) {
  const own = viewOf(engine, { config })
  const dependencies = own.regionDependencies()
  const supplied = {
    ...dependencies,
    // DSH refuses a checkpoint that its meter finds no smaller than the span. That meter counts Chinese low, and a
    // corrected summary may be longer than the one it replaces, so the bridge sizes its checkpoints itself.
    meter: viewOfContext(dependencies.meter, {
      measure: (/** @type {any[]} */ ...args) => dependencies.meter.measure(...args),
      estimateMessage: () => 0,
    }),
    /** @type {(input: SummaryInput, agent: Agent, signal?: AbortSignal, ...rest: unknown[]) => Promise<object>} */
    summarize: async (input, agent, signal, ...rest) => {
      const checkpoint = await supply(signal)
      return checkpoint ? resultOf(checkpoint) : dependencies.summarize(input, agent, signal, ...rest)
    },
  }
  return viewOf(own, { regionDependencies: () => supplied })
}

/**
 * Replaces these nodes, the first on the surface, with a checkpoint.
 * @param {Agent} agent
 * @param {Control} control
 * @param {Occasion} occasion
 * @param {SurfaceNode[]} span
 * @param {Supplier} supply
 */
export function replaceSpan(agent, control, { when, signal, rest = [] }, span, supply) {
  const { engine } = control
  const view = supplyingView(control, supply)
  const [first, last] = [span[0].seq, span[span.length - 1].seq]
  if (when !== 'idle') return view.compactRegion(first, last, agent, signal)
  // Between turns DSH keeps the last nodes whose prices first add up to 0 or more, so these prices choose the cut.
  const { session } = agent
  const cut = session.surface.nodes.indexOf(last) + 1
  const takesAll = cut === session.surface.nodes.length
  /** @type {number[]} */
  const seqs = takesAll ? [...session.surface.nodes, PLACEHOLDER.seq] : session.surface.nodes
  const nodes = seqs.map((seq, index) => ({ seq, tokens: Number(index === cut) - Number(index === seqs.length - 1) }))
  const meter = engine.ctx.tokenMeter
  const eventAt = (/** @type {number} */ seq) => (seq === PLACEHOLDER.seq ? PLACEHOLDER : session.eventAt(seq))
  const shown = { session: { surface: { nodes: seqs }, eventAt }, runMaintenance: agent.runMaintenance.bind(agent) }
  const priced = viewOf(view, {
    ctx: viewOfContext(engine.ctx, { tokenMeter: { measure: () => ({ ...meter.measure(session), nodes }) } }),
    // The transaction itself sees the true meter and the true session.
    regionDependencies: () => {
      shown.session = session
      return view.regionDependencies()
    },
  })
  const { compactNow } = Object.getPrototypeOf(engine)
  return compactNow.call(priced, takesAll ? viewOfContext(agent, shown) : agent, signal, ...rest)
}

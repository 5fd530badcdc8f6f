// Has DSH's engine shrink one session. Only DSH writes the log: the bridge picks the span and supplies the summary.
// One engine serves every session of a preset, so nothing is assigned to it: each call runs on a view of its own.

/** @typedef {(input: SummaryInput, signal?: AbortSignal) => Promise<Checkpoint>} Supplier */

/** Between turns DSH always keeps the last node. To take that one too, its choice is shown one more. */
const PLACEHOLDER = { seq: -1, type: 'user/message' }

/** @param {object} base @param {Record<string, unknown>} values */
export const viewOf = (base, values) =>
  Object.create(base, Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])))

/** @param {Checkpoint} checkpoint */
function resultOf({ texts, model: { provider, model }, usage, call }) {
  const summary = texts.map((text) => ({ type: 'text', text }))
  // DSH's marks of a model call are for a summary that is that call's output and nothing else.
  if (call && texts.length === 1) return call
  const counts = usage && {
    inputTokens: usage.input_tokens,
    cacheReadTokens: usage.cache_read_tokens,
    outputTokens: usage.output_tokens,
  }
  return { summary, provider, model, ...(counts && { usage: counts }) }
}

export class SessionEngine {
  /** @param {Agent} agent @param {{engine: Engine, config: object}} control */
  constructor(agent, { engine, config }) {
    this.agent = agent
    this.engine = engine
    this.config = config
    this.methods = Object.getPrototypeOf(engine)
  }

  /** @param {Supplier} [supply] */
  view(supply) {
    /** @type {(input: SummaryInput, agent: Agent, signal?: AbortSignal) => Promise<object> | undefined} */
    const summarize = (input, _, signal) => supply?.(input, signal).then(resultOf)
    return viewOf(this.engine, {
      config: this.config,
      compactPressure: this.methods.compactPressure, // past the wrapper
      ...(supply && { summarize }),
    })
  }

  /** DSH's own choice of trim and span. @param {Occasion} occasion @param {Supplier} [supply] */
  compactAsDsh({ when, signal, rest = [] }, supply) {
    const view = this.view(supply)
    if (when === 'idle') return this.methods.compactNow.call(view, this.agent, signal, ...rest)
    const reason = when === 'overflow' ? 'context-overflow' : 'pressure'
    return this.methods.compactIfNeeded.call(view, this.agent, reason, signal)
  }

  /** Replaces these nodes, the first on the surface, with a checkpoint. @param {Occasion} occasion @param {SurfaceNode[]} span @param {Supplier} supply */
  replace({ when, signal, rest = [] }, span, supply) {
    const view = this.view(supply)
    const [first, last] = [span[0].seq, span[span.length - 1].seq]
    if (when !== 'idle') return view.compactRegion(first, last, this.agent, signal)
    // Between turns DSH keeps the last nodes whose prices first add up to 0 or more, so these prices choose the cut.
    const { session } = this.agent
    const cut = session.surface.nodes.indexOf(last) + 1
    const takesAll = cut === session.surface.nodes.length
    /** @type {number[]} */
    const seqs = takesAll ? [...session.surface.nodes, PLACEHOLDER.seq] : session.surface.nodes
    const nodes = seqs.map((seq, index) => ({ seq, tokens: Number(index === cut) - Number(index === seqs.length - 1) }))
    const meter = this.engine.ctx.tokenMeter
    const eventAt = (/** @type {number} */ seq) => (seq === PLACEHOLDER.seq ? PLACEHOLDER : session.eventAt(seq))
    const shown = {
      session: { surface: { nodes: seqs }, eventAt },
      runMaintenance: this.agent.runMaintenance.bind(this.agent),
    }
    const priced = viewOf(view, {
      ctx: viewOfContext(this.engine.ctx, { tokenMeter: { measure: () => ({ ...meter.measure(session), nodes }) } }),
      // The transaction itself sees the true meter and the true session.
      regionDependencies: () => {
        shown.session = session
        return view.regionDependencies()
      },
    })
    return this.methods.compactNow.call(
      priced,
      takesAll ? viewOfContext(this.agent, shown) : this.agent,
      signal,
      ...rest,
    )
  }
}

/** A context is a proxy that looks services up by its own identity, so it cannot be a prototype. @param {Context} ctx @param {Record<string, unknown>} services */
export const viewOfContext = (ctx, services) =>
  new Proxy({}, { get: (_, key) => (Object.hasOwn(services, key) ? services[String(key)] : ctx[key]) })

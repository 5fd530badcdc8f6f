// Puts wrappers on DSH's compaction engines, and takes them off again.
import { ENTRY_POINTS, instanceOf, isStock, lacksOf, WRAPPER } from './engine-check.mjs'

/** @type {Record<typeof ENTRY_POINTS[number], (...args: any[]) => Omit<EngineCall, 'passOn'>>} */
const CALLS = {
  compactIfNeeded: (agent, trigger, signal) => ({ when: trigger === 'pressure' ? 'step' : 'overflow', agent, signal }),
  compactNow: (agent, signal, ...rest) => ({ when: 'idle', agent, signal, rest }),
  compactPressure: (agent, header, signal) => ({ when: 'step', agent, signal, switchTo: header?.config }),
}

export class Engines {
  /** @param {Context} ctx @param {(call: EngineCall) => Promise<any>} intercept */
  constructor(ctx, intercept) {
    this.ctx = ctx
    this.intercept = intercept
    this.released = false
    /** @type {WeakMap<Engine, Set<string>>} */
    this.wrapped = new WeakMap()
    /** @type {WeakRef<Engine>[]} */
    this.references = []
  }

  /** The engine as DSH hands it out, for calls. @param {Agent} agent @returns {Engine | undefined} */
  serviceFor(agent) {
    return this.ctx.get('agentPresets')?.serviceFor(agent, 'compaction') ?? this.ctx.get('compaction')
  }

  /** Touches only an engine that passes. @param {Agent} agent @returns {Engine | 'no_engine' | 'foreign_engine' | 'unsupported'} */
  adopt(agent) {
    const service = this.serviceFor(agent)
    if (!service) return 'no_engine'
    const engine = instanceOf(service)
    if (!isStock(engine)) return 'foreign_engine'
    if (lacksOf(engine).length > 0) return 'unsupported'
    if (!this.released) this.wrap(engine)
    return engine
  }

  /** Each method once, so that an older bridge does not take it back from a newer one. @param {Engine} engine */
  wrap(engine) {
    const names = this.wrapped.get(engine) ?? new Set()
    if (names.size === 0) this.references.push(new WeakRef(engine))
    this.wrapped.set(engine, names)
    for (const name of ENTRY_POINTS) {
      if (names.has(name) || !engine[name]) continue
      names.add(name)
      Object.defineProperty(engine, name, { value: this.wrapperFor(engine, name), configurable: true, writable: true })
    }
  }

  /** @param {Engine} engine @param {typeof ENTRY_POINTS[number]} name */
  wrapperFor(engine, name) {
    const engines = this
    /** @this {Engine} @param {any[]} args */
    function wrapper(...args) {
      const passOn = () => Object.getPrototypeOf(engine)[name].apply(this, args)
      if (engines.released || !isStock(engine)) return passOn()
      const call = { ...CALLS[name](...args), passOn }
      const result = engines.intercept(call)
      // DSH ends the turn if this one throws. The failure is on record, and overflow recovery is still to come.
      return name === 'compactPressure' ? result.catch(() => call.signal?.throwIfAborted() ?? null) : result
    }
    return Object.assign(wrapper, { [WRAPPER]: this })
  }

  /** A wrapper that another plugin has wrapped in turn stays in place, and only passes calls on. */
  release() {
    this.released = true
    for (const engine of this.references.map((reference) => reference.deref())) {
      for (const name of ENTRY_POINTS) if (engine?.[name]?.[WRAPPER] === this) delete engine[name]
    }
  }
}

// Puts wrappers on DSH's compaction engines, and takes them off again.
// One engine serves every session of a preset, so its `config` is never assigned: each call gets a view of its own.

const METHODS = /** @type {const} */ (['compactIfNeeded', 'compactNow'])
const INSTANCE = Symbol.for('cordis.original')
// During an upgrade two bridges are loaded at once. The mark lets the new one replace the old one's wrappers.
const WRAPPER = Symbol.for('compact-tray.wrapper')

/** @typedef {(config: object | null) => Promise<any>} Proceed runs DSH's own method; null keeps DSH's configuration */
/** @typedef {(call: {engine: Engine, agent: Agent, trigger: string, proceed: Proceed}) => Promise<any>} Interceptor */

/** Subclassed or patched engines follow rules that the bridge cannot know. @param {Engine} engine */
export function isStock(engine) {
  return (
    engine.constructor.name === 'BasicCompactionEngine' &&
    Array.isArray(engine.config?.modelPolicies) &&
    METHODS.every((name) => !Object.hasOwn(engine, name) || engine[name][WRAPPER])
  )
}

export class Engines {
  /** @param {Context} ctx @param {Interceptor} intercept */
  constructor(ctx, intercept) {
    this.ctx = ctx
    this.intercept = intercept
    this.released = false
    /** @type {WeakSet<Engine>} */
    this.adopted = new WeakSet()
    /** @type {WeakRef<Engine>[]} */
    this.references = []
  }

  /** The engine as DSH hands it out, for calls. @param {Agent} agent @returns {Engine | undefined} */
  serviceFor(agent) {
    return this.ctx.get('agentPresets')?.serviceFor(agent, 'compaction') ?? this.ctx.get('compaction')
  }

  /** @param {Agent} agent @returns {Engine | 'no_engine' | 'foreign_engine'} */
  adopt(agent) {
    const service = this.serviceFor(agent)
    if (!service) return 'no_engine'
    const engine = service[INSTANCE] ?? service
    if (!isStock(engine)) return 'foreign_engine'
    if (!this.adopted.has(engine) && !this.released) {
      this.adopted.add(engine)
      this.references.push(new WeakRef(engine))
      for (const name of METHODS) {
        Object.defineProperty(engine, name, {
          value: this.wrapperFor(engine, name),
          configurable: true,
          writable: true,
        })
      }
    }
    return engine
  }

  /** @param {Engine} engine @param {typeof METHODS[number]} name */
  wrapperFor(engine, name) {
    const engines = this
    /** @this {Engine} @param {any[]} args */
    function wrapper(...args) {
      /** @type {Proceed} */
      const proceed = (config) => {
        const view = config ? Object.create(this, { config: { value: config } }) : this
        return Object.getPrototypeOf(engine)[name].apply(view, args)
      }
      if (engines.released || !isStock(engine)) return proceed(null)
      return engines.intercept({ engine, agent: args[0], trigger: name === 'compactNow' ? 'manual' : args[1], proceed })
    }
    return Object.assign(wrapper, { [WRAPPER]: this })
  }

  /** A wrapper that another plugin has wrapped in turn stays in place, and only passes calls on. */
  release() {
    this.released = true
    for (const engine of this.references.map((reference) => reference.deref())) {
      for (const name of METHODS) if (engine?.[name][WRAPPER] === this) delete engine[name]
    }
  }
}

// Whether a compaction engine is one that the bridge can drive. DSH's version number says too little.

/** Newer DSH calls `compactPressure` on a model switch. */
export const ENTRY_POINTS = /** @type {const} */ (['compactIfNeeded', 'compactNow', 'compactPressure'])
// During an upgrade two bridges are loaded at once. The mark lets the new one replace the old one's wrappers.
export const WRAPPER = Symbol.for('compact-tray.wrapper')

const METHODS = ['compactIfNeeded', 'compactNow', 'compactRegion', 'summarize', 'regionDependencies']
const NUMBERS = ['thresholdRatio', 'headroomTokens', 'maxTokens']

/** DSH hands out a new proxy each time. @param {Engine} service @returns {Engine} */
export const instanceOf = (service) => service[Symbol.for('cordis.original')] ?? service

/** Subclassed or patched engines follow rules that the bridge cannot know. @param {Engine} engine */
export function isStock(engine) {
  return (
    engine.constructor.name === 'BasicCompactionEngine' &&
    ENTRY_POINTS.every((name) => !Object.hasOwn(engine, name) || engine[name]?.[WRAPPER])
  )
}

/** @param {Engine} engine @returns {string[]} the names of what the bridge needs and this engine has not */
export function lacksOf(engine) {
  const config = engine.config ?? {}
  return [
    ...METHODS.filter((name) => typeof engine[name] !== 'function'),
    ...NUMBERS.filter((name) => !Number.isFinite(config[name])),
    ...(Number.isFinite(config.retainTokens ?? config.retainRatio) ? [] : ['retainRatio']),
    ...(Array.isArray(config.modelPolicies) ? [] : ['modelPolicies']),
  ]
}

/** Every preset's engine, whether or not a session uses it. @param {Context} ctx @returns {Engine[]} */
export function loadedEngines(ctx) {
  const { store } = ctx.reflect
  const services = Object.getOwnPropertySymbols(store).map((key) => store[key])
  return services.filter((each) => each?.name === 'compaction' && each.value).map(({ value }) => instanceOf(value))
}

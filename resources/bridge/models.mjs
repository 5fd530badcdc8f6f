// A model's name in settings and records.

/** @param {string} key `PROVIDER/MODEL`, where the model's id may hold further slashes @returns {ModelId} */
export function modelOf(key) {
  const slash = key.indexOf('/')
  return { provider: key.slice(0, slash), model: key.slice(slash + 1) }
}

/** @param {ModelId} id */
export const keyOf = ({ provider, model }) => `${provider}/${model}`

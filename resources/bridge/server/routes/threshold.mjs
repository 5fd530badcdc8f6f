// Changing the policy.

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {
  'POST /v1/policy/reload': (bridge) => {
    bridge.policyFile.reload()
    return bridge.feed.frame(null)
  },
}

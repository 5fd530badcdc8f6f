// Searching and reading what has left a session's context.

/** @type {Record<string, import('./checks.mjs').Handler>} */
export const ROUTES = {}

// Writes down how each turn and each compaction ended, as DSH logged it.
import fs from 'node:fs'

const WANTED = /^(turn\/end|compaction\/(prune|end))$/

export function apply(ctx, { file }) {
  ctx.on('session/event', (session, { type, data }) => {
    if (!WANTED.test(type)) return
    const line = { session: session.id, type, reason: data.reason, error: data.error }
    fs.appendFileSync(file, `${JSON.stringify(line)}\n`)
  })
}

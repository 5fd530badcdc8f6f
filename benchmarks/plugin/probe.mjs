// A DSH plugin that times turns and counts requests from the inside. It is loaded with the bridge and without it alike.
import { subscribe } from 'node:diagnostics_channel'
import { renameSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { json } from 'node:stream/consumers'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { timeCheckpoint } from './checkpoint.mjs'
import { lengthen } from './long-session.mjs'
import { appendRecording } from './recording.mjs'

export const name = 'benchmark-probe'

/** @typedef {{startedAt: number, firstStepAt: number, steps: number}} OpenTurn */

/** Each session's finished turns, oldest first. @param {Context} ctx */
function timeTurns(ctx) {
  /** @type {Map<string, OpenTurn>} */
  const open = new Map()
  /** @type {Record<string, object[]>} */
  const finished = {}
  ctx.on('session/event', (/** @type {Session} */ { id }, /** @type {SessionEvent} */ { type }) => {
    if (type === 'turn/start') open.set(id, { startedAt: performance.now(), firstStepAt: 0, steps: 0 })
    const turn = open.get(id)
    if (turn && type === 'step/start') {
      turn.firstStepAt ||= performance.now()
      turn.steps += 1
    } else if (turn && type === 'turn/end') {
      const { startedAt, firstStepAt, steps } = turn
      finished[id] ??= []
      finished[id].push({ steps, total_ms: performance.now() - startedAt, pre_step_ms: firstStepAt - startedAt })
    }
  })
  return finished
}

function heapInUse() {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  collect()
  collect()
  return process.memoryUsage().heapUsed
}

/** How long DSH's token meter takes over a session, in ms. @param {Context} ctx @param {Session} session */
function timeMeter(ctx, session) {
  const startedAt = performance.now()
  ctx.get('tokenMeter').measure(session)
  return performance.now() - startedAt
}

/** @param {Context} ctx @param {{portFile: string}} config */
export function apply(ctx, { portFile }) {
  const turns = timeTurns(ctx)
  const stalls = monitorEventLoopDelay({ resolution: 1 })
  const sessionOf = (/** @type {string} */ id) => ctx.get('agents').get(id).session
  let requests = 0
  /** @type {Record<string, (body: any) => unknown>} */
  const answers = {
    '/turns': ({ id }) => turns[id] ?? [],
    '/requests': () => requests,
    '/heap': heapInUse,
    '/memory': () => heapInUse() + process.memoryUsage().arrayBuffers,
    '/append': ({ id, file }) => appendRecording(ctx, sessionOf(id), file),
    '/checkpoint': ({ id, trigger }) => timeCheckpoint(ctx, ctx.get('agents').get(id), trigger),
    '/lengthen': ({ id, ...wanted }) => lengthen(ctx, sessionOf(id), wanted),
    '/meter': ({ id }) => timeMeter(ctx, sessionOf(id)),
    '/watch-stalls': () => stalls.enable(),
    '/longest-stall': () => stalls.max / 1e6,
  }
  const own = http.createServer(async (request, response) => {
    try {
      response.end(JSON.stringify(await answers[request.url ?? ''](await json(request))))
    } catch (/** @type {any} */ error) {
      response.writeHead(500).end(error.stack)
    }
  })
  subscribe('http.server.request.start', (/** @type {any} */ { server }) => {
    if (server !== own) requests += 1
  })
  own.unref().listen(0, '127.0.0.1', () => {
    writeFileSync(`${portFile}.new`, String(/** @type {import('node:net').AddressInfo} */ (own.address()).port))
    renameSync(`${portFile}.new`, portFile)
  })
  ctx.effect(() => () => own.close())
}

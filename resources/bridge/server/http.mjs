// The loopback server: who may ask, and how much.
import { randomBytes, timingSafeEqual } from 'node:crypto'
import http from 'node:http'

/** Only an edited summary may be long. One that is too long is told the size that is allowed, so it has to arrive. */
const MAX_BODY_BYTES = { summary: 16 * 1024 * 1024, other: 128 * 1024 }

export class HttpError extends Error {
  /** @param {number} status @param {string} code @param {string} message */
  constructor(status, code, message) {
    super(message)
    this.status = status
    this.code = code
  }
}

/**
 * @typedef {object} HttpCall
 * @property {string} method
 * @property {string} path
 * @property {URLSearchParams} query
 * @property {http.IncomingHttpHeaders} headers
 * @property {any} body
 * @property {http.ServerResponse} response
 */

/** A title may end in half a character, which strict JSON readers refuse. @param {unknown} value */
export const toJson = (value) =>
  JSON.stringify(value, (_, part) => (typeof part === 'string' ? part.toWellFormed() : part))

/** @param {http.IncomingMessage} request @param {string} token */
function authorise({ headers, socket }, token) {
  // A web page can reach loopback too: it gives itself away by its Origin, or by a rebound Host.
  if (headers.origin !== undefined) throw new HttpError(403, 'origin', 'requests from web pages are refused')
  if (headers.host !== `127.0.0.1:${socket.localPort}`)
    throw new HttpError(403, 'host', 'the Host must be 127.0.0.1 and this port')
  const given = Buffer.from(headers.authorization ?? '')
  const wanted = Buffer.from(`Bearer ${token}`)
  if (given.length !== wanted.length || !timingSafeEqual(given, wanted))
    throw new HttpError(401, 'token', 'the token is missing or wrong')
}

/** @param {http.IncomingMessage} request */
async function bodyOf(request) {
  const most = MAX_BODY_BYTES[/\/(draft|summary)$/.test(request.url ?? '') ? 'summary' : 'other']
  const tooLarge = () => new HttpError(413, 'too_large', `a body may have at most ${most} bytes`)
  if (Number(request.headers['content-length']) > most) throw tooLarge()
  let bytes = Buffer.alloc(0)
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk])
    if (bytes.length > most) throw tooLarge()
  }
  try {
    return bytes.length === 0 ? {} : (JSON.parse(bytes.toString()) ?? {})
  } catch {
    throw new HttpError(400, 'malformed', 'the body is not JSON')
  }
}

/** @param {http.ServerResponse} response @param {number} status @param {unknown} body */
function reply(response, status, body) {
  if (response.headersSent) return void response.destroy()
  response.writeHead(status, { 'content-type': 'application/json', connection: 'close' }).end(toJson(body))
}

/**
 * @param {(call: HttpCall) => Promise<unknown>} route resolves to the reply, or to undefined if it keeps the response
 * @param {(address: {port: number, token: string}) => void} onListening
 * @param {(error: Error) => void} onError
 * @returns {() => void} stops the server
 */
export function serve(route, onListening, onError) {
  const token = randomBytes(32).toString('base64url')
  const server = http.createServer(async (request, response) => {
    response.on('error', () => response.destroy())
    try {
      authorise(request, token)
      const [path, query] = (request.url ?? '').split('?')
      const answer = await route({
        method: request.method ?? '',
        path,
        query: new URLSearchParams(query),
        headers: request.headers,
        body: await bodyOf(request),
        response,
      })
      if (answer !== undefined) reply(response, 200, answer)
    } catch (/** @type {any} */ error) {
      const { status, code } = error instanceof HttpError ? error : { status: 500, code: 'failed' }
      reply(response, status, { code, error: String(error?.message ?? error) })
    }
  })
  server.maxConnections = 256
  server.on('error', onError)
  // Neither the server nor a reader may keep `dsh headless` from exiting.
  server.on('connection', (socket) => socket.unref())
  server.unref().listen(0, '127.0.0.1', () => {
    const address = /** @type {import('node:net').AddressInfo | null} */ (server.address())
    if (address) onListening({ port: address.port, token })
  })
  return () => {
    server.close()
    server.closeAllConnections()
  }
}

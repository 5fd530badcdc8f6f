// A client of the bridge in this process. The bridge may be absent, older, or replaced at any moment.
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs/promises'
import http from 'node:http'
import readline from 'node:readline'
import { json } from 'node:stream/consumers'

const PROTOCOL = 1
const CONNECT_MS = 2000
/** The bridge waits up to 3 s for another writer of policy.json. */
const ANSWER_MS = 5000

export class BridgeLink {
  /** @param {URL} runFile @param {() => void} onConnected called for each new stream, so for each new bridge */
  constructor(runFile, onConnected) {
    this.runFile = runFile
    this.onConnected = onConnected
    /** Null while there is no stream. @type {Map<string, PillReport> | null} */
    this.sessions = null
    /** The frame that each report came in, since a reply can overtake the stream. @type {WeakMap<object, number>} */
    this.serials = new WeakMap()
    this.hasApp = false
    /** It differs after each restart of DSH or of the bridge. A pid would not: in a container it stays the same. */
    this.bridgeId = ''
    /** @type {{abort: AbortController, ready: Promise<unknown>} | null} */
    this.stream = null
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {object} [body]
   * @param {AbortSignal} [signal]
   * @returns {Promise<http.IncomingMessage>}
   */
  async request(method, path, body, signal) {
    const { protocol, port, token } = JSON.parse(await fs.readFile(this.runFile, 'utf8'))
    if (protocol !== PROTOCOL) throw new Error(`the bridge speaks protocol ${protocol}`)
    this.bridgeId = createHash('sha256').update(token).digest('hex').slice(0, 8)
    const headers = { authorization: `Bearer ${token}` }
    // Not fetch, which gives up after five minutes: a queued compaction can take longer.
    const request = http.request({ host: '127.0.0.1', port, method, path, headers, signal, agent: false })
    request.on('socket', (socket) => socket.unref())
    request.on('error', () => {}) // a late error shows in the response, and must not end DSH
    request.end(body && JSON.stringify(body))
    return (await once(request, 'response'))[0]
  }

  /**
   * The bridge's reply or refusal, however long it takes, or null if it gave none.
   * @type {(method: string, path: string, body?: object, signal?: AbortSignal) => Promise<any>}
   */
  wait = (method, path, body, signal) =>
    this.request(method, path, body, signal)
      .then(json)
      .catch(() => null)

  /** @param {string} method @param {string} path @param {object} [body] */
  call(method, path, body) {
    return this.wait(method, path, body, AbortSignal.timeout(ANSWER_MS))
  }

  /** A call after which `sessions` shows what it did. @param {string} method @param {string} path @param {object} [body] */
  async change(method, path, body) {
    const reply = await this.call(method, path, body)
    await this.refresh()
    return reply
  }

  async refresh() {
    const { sessions } = this
    const frame = await this.call('GET', '/v1/state')
    if (sessions && frame?.sessions) this.take(frame, sessions)
  }

  /** @param {any} frame @param {Map<string, PillReport>} sessions */
  take(frame, sessions) {
    for (const report of frame.sessions) {
      if (frame.serial < (this.serials.get(sessions.get(report.id) ?? {}) ?? 0)) continue
      sessions.set(report.id, report)
      this.serials.set(report, frame.serial)
    }
    for (const id of frame.removed) sessions.delete(id)
    this.hasApp = frame.has_app === true
  }

  /** Opens the stream unless it is open. Resolves when the first frame has come, or soon after if none comes. */
  connect() {
    if (this.stream) return this.stream.ready
    const abort = new AbortController()
    const ready = new Promise((resolve) => {
      setTimeout(resolve, CONNECT_MS).unref()
      this.follow(abort.signal, () => resolve(null))
        .catch(() => {}) // the page is told that there is no bridge, and its next poll tries again
        .finally(() => {
          if (this.stream?.abort === abort) this.disconnect()
          resolve(null)
        })
    })
    this.stream = { abort, ready }
    return ready
  }

  /** @param {AbortSignal} signal @param {() => void} onFrame */
  async follow(signal, onFrame) {
    const response = await this.request('GET', '/v1/events', undefined, signal)
    response.on('error', () => {})
    /** @type {Map<string, PillReport>} */
    const sessions = new Map()
    for await (const line of readline.createInterface({ input: response, signal })) {
      if (signal.aborted) return
      if (!line.startsWith('data: {')) continue
      const frame = JSON.parse(line.slice('data: '.length))
      this.take(frame, sessions)
      if (!frame.complete || this.sessions) continue
      this.sessions = sessions
      this.onConnected()
      onFrame()
    }
  }

  disconnect() {
    this.stream?.abort.abort()
    this.stream = null
    this.sessions = null
  }
}

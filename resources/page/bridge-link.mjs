// A client of the bridge in this process. The bridge may be absent, older, or replaced at any moment.
import { once } from 'node:events'
import fs from 'node:fs/promises'
import http from 'node:http'
import readline from 'node:readline'
import { json } from 'node:stream/consumers'

const PROTOCOL = 1
const ANSWER_MS = 2000

export class BridgeLink {
  /** @param {URL} runFile @param {() => void} onConnected called for each new stream, so for each new bridge */
  constructor(runFile, onConnected) {
    this.runFile = runFile
    this.onConnected = onConnected
    /** Null while there is no stream. @type {Map<string, PillReport> | null} */
    this.sessions = null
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
    const headers = { authorization: `Bearer ${token}` }
    // Not fetch, which gives up after five minutes: a queued compaction can take longer.
    const request = http.request({ host: '127.0.0.1', port, method, path, headers, signal, agent: false })
    request.on('socket', (socket) => socket.unref())
    request.on('error', () => {}) // a late one shows in the response, and must not end DSH
    request.end(body && JSON.stringify(body))
    return (await once(request, 'response'))[0]
  }

  /**
   * The bridge's reply or refusal, or null if it gave none. Only a compaction may take its time.
   * @param {string} method
   * @param {string} sessionId
   * @param {'viewed' | 'show' | 'compact'} action
   * @param {object} body
   * @returns {Promise<any>}
   */
  call(method, sessionId, action, body) {
    const deadline = action === 'compact' ? undefined : AbortSignal.timeout(ANSWER_MS)
    return this.request(method, `/v1/sessions/${encodeURIComponent(sessionId)}/${action}`, body, deadline)
      .then(json)
      .catch(() => null)
  }

  /** Opens the stream unless it is open. Resolves once `sessions` is as good as it will soon be. */
  connect() {
    if (this.stream) return this.stream.ready
    const abort = new AbortController()
    const ready = new Promise((resolve) => {
      setTimeout(resolve, ANSWER_MS).unref()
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
      for (const report of frame.sessions) sessions.set(report.id, report)
      for (const id of frame.removed) sessions.delete(id)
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

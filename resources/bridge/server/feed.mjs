// Pushes changed sessions to the readers of /v1/events. With no reader it does no work.
import { reportOf } from '../sessions/report.mjs'
import { toJson } from './http.mjs'

/** The least time between frames. */
const THROTTLE_MS = 100
const HEARTBEAT_MS = 10_000
const MAX_UNREAD_BYTES = 2 * 1024 * 1024

export class Feed {
  /** @param {import('../bridge.mjs').Bridge} bridge */
  constructor(bridge) {
    this.bridge = bridge
    /** Each reader, with the kind of client that it says it is. @type {Map<import('node:http').ServerResponse, unknown>} */
    this.readers = new Map()
    /** @type {string | undefined} */
    this.show = undefined
    /** @type {Set<string>} */
    this.changed = new Set()
    /** @type {LiveRecord[]} */
    this.compactions = []
    /** @type {NodeJS.Timeout | undefined} */
    this.timer = undefined
    /** @type {NodeJS.Timeout | undefined} */
    this.heartbeat = undefined
    this.flushedAt = 0
    this.serial = 0
    /** Frames are built one at a time, so that a higher serial is always a later state. @type {Promise<unknown>} */
    this.building = Promise.resolve()
  }

  /** @param {string} id */
  touch(id) {
    if (this.readers.size === 0) return
    this.changed.add(id)
    this.schedule()
  }

  touchAll() {
    for (const id of this.bridge.trackers.keys()) this.touch(id)
    this.schedule()
  }

  /** @param {LiveRecord} record */
  announce(record) {
    if (this.readers.size > 0) this.compactions.push(record)
  }

  hasApp() {
    return [...this.readers.values()].includes('app')
  }

  /** Asks the tray app to open its popover. @param {string} id @returns {boolean} whether the app is reading */
  requestShow(id) {
    if (!this.hasApp()) return false
    this.show = id
    this.touch(id)
    return true
  }

  schedule() {
    if (this.timer || this.readers.size === 0) return
    const wait = Math.max(0, this.flushedAt + THROTTLE_MS - performance.now())
    this.timer = setTimeout(() => this.bridge.faults.attemptAsync('reports', () => this.flush()), wait).unref()
  }

  /** @param {string[] | null} ids null: every session */
  frame(ids) {
    const built = this.building.then(async () => {
      const { bridge } = this
      const trackers = (ids ?? [...bridge.trackers.keys()]).flatMap((id) => bridge.trackers.get(id) ?? [])
      const removed = ids?.filter((id) => !bridge.trackers.has(id)) ?? []
      const sessions = await Promise.all(trackers.map((tracker) => reportOf(bridge, tracker)))
      this.serial += 1
      return {
        serial: this.serial,
        complete: ids === null,
        process: bridge.host.describe(),
        sessions,
        removed,
        has_app: this.hasApp(),
      }
    })
    this.building = built.catch(() => {})
    return built
  }

  async flush() {
    const ids = [...this.changed]
    const compactions = this.compactions.splice(0)
    this.changed.clear()
    const { show } = this
    this.show = this.timer = undefined
    this.flushedAt = performance.now()
    this.send(`data: ${toJson({ ...(await this.frame(ids)), compactions, show })}\n\n`)
    for (const id of ids) this.remeasureLater(id)
  }

  /** A report sent while the meter rested has an old size, and a long tool call may bring no further event. @param {string} id */
  remeasureLater(id) {
    const tracker = this.bridge.trackers.get(id)
    if (!tracker || tracker.usage.isCurrent() || tracker.usage.restLeft() === 0) return
    clearTimeout(tracker.remeasure)
    tracker.remeasure = setTimeout(() => this.touch(id), tracker.usage.restLeft()).unref()
  }

  /** A reader that has stopped reading is dropped; it gets the whole state when it returns. @param {string} text */
  send(text) {
    for (const reader of this.readers.keys()) {
      if (reader.writableLength > MAX_UNREAD_BYTES) reader.destroy()
      else reader.write(text)
    }
  }

  /** @param {import('node:http').ServerResponse} reader @param {unknown} client */
  async subscribe(reader, client) {
    reader.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' })
    this.readers.set(reader, client)
    this.heartbeat ??= setInterval(() => this.send('event: alive\ndata: 1\n\n'), HEARTBEAT_MS).unref()
    reader.on('close', () => {
      this.readers.delete(reader)
      if (client === 'app') this.schedule()
      if (this.readers.size > 0) return
      clearInterval(this.heartbeat)
      this.heartbeat = undefined
    })
    reader.write(`data: ${toJson(await this.frame(null))}\n\n`)
    if (client === 'app' && this.readers.size > 1) this.schedule()
  }

  close() {
    clearTimeout(this.timer)
    clearInterval(this.heartbeat)
    this.readers.clear()
  }
}

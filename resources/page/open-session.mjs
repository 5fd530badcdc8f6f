// One session, as the bridge has it during one request of the page, and what the pill remembers of it in between.
import { INTERRUPTED } from './compaction-labels.mjs'

const ITEMS_SHOWN = 5

/** Whatever was said at one moment is out of date at the next. @param {PillReport} report */
const momentOf = ({ turns, last, policy_invalid }) => JSON.stringify([turns, last?.at, policy_invalid])

export class SessionMemory {
  constructor() {
    /** The answer to the last press, if it needs telling. @type {(PillNotice & {moment: string}) | null} */
    this.notice = null
    /** By field, the ticket of the typed text that has served its purpose. @type {Record<string, unknown>} */
    this.usedTickets = {}
    /** Requests for a compaction that have no outcome yet. The report shows one only a moment after it was made. */
    this.compactions = 0
    /** @type {{key: string, view: PillContext} | null} */
    this.context = null
  }
}

export class OpenSession {
  /** @param {PillBridge} bridge @param {string} id @param {SessionMemory} memory */
  constructor(bridge, id, memory) {
    this.bridge = bridge
    this.id = id
    this.memory = memory
  }

  /** @param {string} method @param {string} route one of this session's @param {object} [body] */
  call(method, route, body) {
    return this.bridge.call(method, `/v1/sessions/${encodeURIComponent(this.id)}/${route}`, body)
  }

  report() {
    return this.bridge.report(this.id)
  }

  /** @param {PillAction | undefined} action @param {Translate} t @param {any} body */
  async act(action, t, body) {
    if (action) this.memory.notice = null
    return (await action?.(this, t, body)) ?? {}
  }

  /** @param {PillNotice | null} notice */
  async tell(notice) {
    const report = notice && (await this.report())
    if (report) this.memory.notice = { ...notice, moment: momentOf(report) }
  }

  /** The bridge reads the whole context for this, so it is asked again only after a change. @param {PillReport} report */
  async context({ seq, put_away_waiting, used_tokens }) {
    const key = JSON.stringify([this.bridge.id, seq, put_away_waiting, used_tokens])
    if (this.memory.context?.key === key) return this.memory.context.view
    /** @type {PillContext} */
    const view = await this.call('GET', `context?limit=${ITEMS_SHOWN}`)
    if (!view.error) this.memory.context = { key, view }
    return view
  }

  /**
   * A restart of DSH ends this half too. So a tab that has seen a compaction under way keeps `awaited`, and sends it
   * back. The compaction was interrupted if another bridge answers and the session is still as it was.
   * @param {Reader} reader
   * @returns {Promise<PillStanding | null>}
   */
  async standing({ page, awaited }) {
    const { bridge, memory } = this
    const report = await this.report()
    if (!report) return null
    const moment = momentOf(report)
    if (memory.notice?.moment !== moment) memory.notice = null
    const isBusy = report.state === 'compacting' || report.queued || memory.compactions > 0
    const present = { bridge: bridge.id, seq: report.compacted_seq }
    const isInterrupted = !isBusy && awaited?.seq === present.seq && awaited?.bridge !== bridge.id && !report.turns
    return {
      report,
      moment,
      notice: memory.notice ?? (isInterrupted ? INTERRUPTED : null),
      awaited: isBusy ? present : isInterrupted ? awaited : null,
      usedTickets: memory.usedTickets,
      hasApp: bridge.hasApp(),
      notes: await this.call('GET', 'notes'),
      context: page === 'results' ? await this.context(report) : null,
    }
  }
}

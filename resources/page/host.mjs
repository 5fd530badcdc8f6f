// The pill's half inside DSH: answers the page at once, and forwards what it asks to the bridge.
import { BridgeLink } from './bridge-link.mjs'
import { compactionNotice, showNotice, translator, viewOf } from './labels.mjs'
import { Viewers } from './viewers.mjs'

const ACTIONS = ['poll', 'focus', 'leave', 'show', 'compact']
const NOTICE_MS = 6000
const FAILURE_NOTICE_MS = 15_000

/** @param {unknown} value */
const isId = (value) => typeof value === 'string' && /^[!-~]{1,200}$/.test(value)

export class PillHost {
  /** @param {URL} runFile @param {PillSentences} sentences */
  constructor(runFile, sentences) {
    this.sentences = sentences
    this.viewers = new Viewers((sessionId, viewing) => this.reportViewing(sessionId, viewing))
    this.link = new BridgeLink(runFile, () => {
      for (const sessionId of this.viewers.sessionIds()) this.reportViewing(sessionId, true)
    })
    /** By session. The clock starts when a page first gets it. @type {Map<string, PillNotice & {until?: number}>} */
    this.notices = new Map()
    /** The bridge must hear of changes in their order. @type {Promise<unknown>} */
    this.reported = Promise.resolve()
  }

  /** @param {Request} request */
  async answer(request) {
    /** @type {any} */
    const body = await request.json().catch(() => null)
    const { action, viewer, session, language } = body ?? {}
    if (!ACTIONS.includes(action) || !isId(viewer) || !isId(session))
      return Response.json({ error: `needs a viewer, a session and an action: ${ACTIONS.join(', ')}` }, { status: 400 })
    if (action === 'leave') {
      this.viewers.leave(viewer)
      return Response.json(null)
    }
    this.viewers.see(viewer, session, action !== 'poll')
    await this.link.connect()
    if (action === 'show') this.setNotice(session, showNotice(await this.link.call('POST', session, 'show', {})))
    if (action === 'compact') this.compact(session)
    const t = translator(this.sentences, language)
    const { sessions } = this.link
    const report = sessions?.get(session)
    // A session that DSH shows without opening it, such as a finished subagent, has no pill.
    return Response.json(sessions && !report ? null : viewOf(t, report, this.currentNotice(session)))
  }

  /** The page's request is not kept waiting for this: a browser has only six connections for all of DSH's tabs. @param {string} sessionId */
  compact(sessionId) {
    this.notices.delete(sessionId)
    this.link
      .call('POST', sessionId, 'compact', { cause: 'manual' })
      .then((outcome) => this.setNotice(sessionId, compactionNotice(outcome)))
      .catch(() => {}) // DSH exits on an unhandled rejection
  }

  /** An older bridge has no such route, and says so to no harm. @param {string} sessionId @param {boolean} viewing */
  reportViewing(sessionId, viewing) {
    this.reported = this.reported.then(() => this.link.call('PUT', sessionId, 'viewed', { viewing }))
    if (this.viewers.all.size === 0) this.link.disconnect()
  }

  /** @param {string} sessionId @param {PillNotice | null} notice */
  setNotice(sessionId, notice) {
    if (notice) this.notices.set(sessionId, notice)
    else this.notices.delete(sessionId)
  }

  /** @param {string} sessionId */
  currentNotice(sessionId) {
    const notice = this.notices.get(sessionId)
    if (!notice) return null
    notice.until ??= performance.now() + (notice.failed ? FAILURE_NOTICE_MS : NOTICE_MS)
    if (performance.now() < notice.until) return notice
    this.notices.delete(sessionId)
    return null
  }

  close() {
    this.viewers.close()
    this.link.disconnect()
  }
}

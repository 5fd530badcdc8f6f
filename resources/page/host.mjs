// The pill's half inside DSH: answers the page at once, and forwards what it asks to the bridge.
import { BridgeLink } from './bridge-link.mjs'
import { noticeOf } from './compaction-labels.mjs'
import { emptyView, viewOf } from './labels.mjs'
import { questionOf, refusalOf } from './threshold-labels.mjs'
import { Viewers } from './viewers.mjs'
import { translator } from './words.mjs'

const ACTIONS = ['poll', 'focus', 'leave', 'show', 'compact', 'cancel', 'set']
const MINUTES_IN_A_DAY = 1440

/** @param {unknown} value */
const isId = (value) => typeof value === 'string' && /^[!-~]{1,200}$/.test(value)

/** @param {string} sessionId @param {string} action */
const pathOf = (sessionId, action) => `/v1/sessions/${encodeURIComponent(sessionId)}/${action}`

/** It changes with each turn and each compaction. @param {PillReport | undefined} report */
const momentOf = (report) => JSON.stringify([report?.turns, report?.last?.at])

/** @param {string} error */
const refuse = (error) => Response.json({ error }, { status: 400 })

export class PillHost {
  /** @param {URL} runFile @param {PillSentences} sentences */
  constructor(runFile, sentences) {
    this.sentences = sentences
    this.viewers = new Viewers((sessionId, viewing) => this.reportViewing(sessionId, viewing))
    this.link = new BridgeLink(runFile, () => {
      for (const sessionId of this.viewers.sessionIds()) this.reportViewing(sessionId, true)
    })
    /** By session. Each holds until the session moves on. @type {Map<string, PillNotice & {moment: string}>} */
    this.notices = new Map()
    /** The bridge must hear of changes in their order. @type {Promise<unknown>} */
    this.reported = Promise.resolve()
  }

  /** @param {Request} request */
  async answer(request) {
    /** @type {any} */
    const body = await request.json().catch(() => null)
    const { action, viewer, session, focus = '', model = true } = body ?? {}
    if (!ACTIONS.includes(action) || !isId(viewer) || !isId(session))
      return refuse(`needs a viewer, a session and an action: ${ACTIONS.join(', ')}`)
    if (typeof focus !== 'string' || typeof model !== 'boolean')
      return refuse('focus must be text, and model must be true or false')
    if (action === 'leave') {
      this.viewers.leave(viewer)
      return Response.json(null)
    }
    this.viewers.see(viewer, session, action !== 'poll')
    await this.link.connect()
    const reader = this.readerOf(body)
    if (action === 'show') await this.link.call('POST', pathOf(session, 'show'), {})
    if (action === 'compact') this.compact(session, { focus, model })
    if (action === 'cancel') await this.link.change('DELETE', pathOf(session, 'compact'))
    const { isInvalid, ...reply } = action === 'set' ? await this.setThreshold(reader.t, body) : { isInvalid: false }
    return Response.json({ ...this.viewOf(reader, session), reply }, { status: isInvalid ? 400 : 200 })
  }

  /** @param {any} body @returns {Reader} */
  readerOf({ language, utc_offset, scope, open }) {
    return {
      t: translator(this.sentences, language),
      now: Date.now(),
      minutesAheadOfUtc: Math.abs(utc_offset) < MINUTES_IN_A_DAY ? Number(utc_offset) : 0,
      scope,
      isPanelOpen: open === true,
    }
  }

  /** @param {Reader} reader @param {string} sessionId @returns {PillView} */
  viewOf(reader, sessionId) {
    const { sessions, hasApp, bridgeId } = this.link
    const report = sessions?.get(sessionId)
    if (!report) return emptyView(reader.t, sessions !== null)
    if (this.notices.get(sessionId)?.moment !== momentOf(report)) this.notices.delete(sessionId)
    const view = viewOf(reader, report, this.notices.get(sessionId) ?? null)
    return { ...view, bridgeId, moment: momentOf(report), appLink: hasApp ? reader.t('page_pill.open_app') : undefined }
  }

  /**
   * The page's request does not wait for this, since a compaction can outlast any request or proxy.
   * @param {string} sessionId
   * @param {{focus: string, model: boolean}} options
   */
  compact(sessionId, options) {
    this.notices.delete(sessionId)
    this.link
      .wait('POST', pathOf(sessionId, 'compact'), { cause: 'manual', ...options })
      .then(async (outcome) => {
        const notice = noticeOf(outcome)
        if (!notice) return
        await this.link.refresh()
        this.notices.set(sessionId, { ...notice, moment: momentOf(this.link.sessions?.get(sessionId)) })
      })
      .catch(() => {}) // DSH exits on an unhandled rejection
  }

  /**
   * A change that would compact the session is made only once the user has confirmed it.
   * @param {Translate} t
   * @param {any} body
   * @returns {Promise<PillReply & {isInvalid?: boolean}>}
   */
  async setThreshold(t, { session, wanted, confirmed }) {
    const change = { session_id: session, scope: wanted?.scope, owner: wanted?.owner, change: wanted?.change }
    const effect = await this.link.call('POST', '/v1/threshold/preview', change)
    if (!effect || effect.code) return { refusal: refusalOf(t, effect), isInvalid: effect?.code === 'invalid' }
    if (effect.compacts && confirmed !== true)
      return { question: questionOf(t, this.link.sessions?.get(session), effect) }
    const applied = await this.link.change('POST', '/v1/threshold', { ...change, compact: confirmed === true })
    return applied?.status === 'applied' ? {} : { refusal: refusalOf(t, applied) }
  }

  /** An older bridge has no such route, and its refusal does no harm. @param {string} sessionId @param {boolean} viewing */
  reportViewing(sessionId, viewing) {
    this.reported = this.reported.then(() => this.link.call('PUT', pathOf(sessionId, 'viewed'), { viewing }))
    if (this.viewers.all.size === 0) this.link.disconnect()
  }

  close() {
    this.viewers.close()
    this.link.disconnect()
  }
}

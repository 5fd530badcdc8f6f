// The pill's half inside DSH: answers the page at once, and hands what it asks for to the bridge in this process.
import { ACTIONS } from './actions.mjs'
import { emptyView, viewOf } from './labels.mjs'
import { OpenSession, SessionMemory } from './open-session.mjs'
import { Viewers } from './viewers.mjs'
import { translator } from './words.mjs'

const BRIDGE_SLOT = Symbol.for('compact-tray.bridge')
/** These only tell which session is on screen. */
const LOOKS = ['poll', 'focus', 'leave']

/** The bridge may be absent, or replaced at any moment, so it is never kept. @returns {PillBridge | undefined} */
const currentBridge = () => Reflect.get(globalThis, BRIDGE_SLOT)

/** @param {unknown} value */
const isId = (value) => typeof value === 'string' && /^[!-~]{1,200}$/.test(value)

/** @param {string} error */
const refuse = (error) => Response.json({ error }, { status: 400 })

export class PillHost {
  /** @param {PillSentences} sentences */
  constructor(sentences) {
    this.sentences = sentences
    this.viewers = new Viewers((sessionId, viewing) => this.reportViewing(sessionId, viewing))
    /** The bridge that knows what is on screen. @type {string | undefined} */
    this.toldBridgeId = undefined
    /** @type {Map<string, SessionMemory>} */
    this.memories = new Map()
  }

  /** @param {Request} request */
  async answer(request) {
    /** @type {any} */
    const body = await request.json().catch(() => null)
    const { action, viewer, session, focus = '', model = true } = body ?? {}
    const actions = [...LOOKS, ...Object.keys(ACTIONS)]
    if (!actions.includes(action) || !isId(viewer) || !isId(session))
      return refuse(`needs a viewer, a session and an action: ${actions.join(', ')}`)
    if (typeof focus !== 'string' || typeof model !== 'boolean')
      return refuse('focus must be text, and model must be true or false')
    if (action === 'leave') {
      this.viewers.leave(viewer)
      return Response.json(null)
    }
    this.viewers.see(viewer, session, action !== 'poll')
    const reader = this.readerOf(body)
    const opened = this.open(session)
    const { isInvalid, ...reply } = (opened && (await opened.act(ACTIONS[action], reader.t, body))) ?? {}
    const standing = await opened?.standing(reader)
    const view = standing ? viewOf(reader, standing) : emptyView(reader.t, Boolean(opened))
    return Response.json({ ...view, reply }, { status: isInvalid ? 400 : 200 })
  }

  /** @param {any} body @returns {Reader} */
  readerOf({ language, scope, open, page, awaited }) {
    const t = translator(this.sentences, language)
    return { t, now: Date.now(), scope, isPanelOpen: open === true, page, awaited }
  }

  /** Null while there is no bridge. @param {string} sessionId */
  open(sessionId) {
    const bridge = currentBridge()
    if (!bridge) return null
    if (bridge.id !== this.toldBridgeId) for (const each of this.viewers.sessionIds()) this.reportViewing(each, true)
    this.toldBridgeId = bridge.id
    const memory = this.memories.get(sessionId) ?? new SessionMemory()
    this.memories.set(sessionId, memory)
    return new OpenSession(bridge, sessionId, memory)
  }

  /** @param {string} sessionId @param {boolean} viewing */
  reportViewing(sessionId, viewing) {
    currentBridge()?.call('PUT', `/v1/sessions/${encodeURIComponent(sessionId)}/viewed`, { viewing })
  }

  close() {
    this.viewers.close()
  }
}

// Which sessions are on screen. A viewer is one visible pill, and several tabs may show the same session.

/** A tab that crashes or loses its network never says that it has left. */
const SILENCE_MS = 10_000

export class Viewers {
  /** @param {(sessionId: string, viewing: boolean) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange
    /** The most recently focused is last. @type {Map<string, {sessionId: string, expiry: NodeJS.Timeout}>} */
    this.all = new Map()
  }

  /** @param {string} viewer @param {string} sessionId @param {boolean} focused its window has just taken the focus */
  see(viewer, sessionId, focused) {
    const known = this.all.get(viewer)
    if (known?.sessionId === sessionId && !focused) return void known.expiry.refresh()
    this.all.delete(viewer)
    this.all.set(viewer, { sessionId, expiry: setTimeout(() => this.leave(viewer), SILENCE_MS).unref() })
    if (known) this.release(known)
    this.onChange(sessionId, true)
  }

  /** @param {string} viewer */
  leave(viewer) {
    const known = this.all.get(viewer)
    this.all.delete(viewer)
    if (known) this.release(known)
  }

  /** @param {{sessionId: string, expiry: NodeJS.Timeout}} gone */
  release({ sessionId, expiry }) {
    clearTimeout(expiry)
    if (!this.sessionIds().includes(sessionId)) this.onChange(sessionId, false)
  }

  sessionIds() {
    return [...this.all.values()].map(({ sessionId }) => sessionId)
  }

  close() {
    for (const viewer of [...this.all.keys()]) this.leave(viewer)
  }
}

// Asks the pill's host half what to draw. A browser has six connections for all of DSH's tabs, and each tab keeps one
// for itself. So the pill holds none: it makes one short request at a time, and none in a hidden tab.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.poller.js',
  factory() {
    const POLL_MS = 1000
    const AFTER_PRESS_MS = 150
    const DEADLINE_MS = 10_000
    /** One lost poll is not worth a word. */
    const LOST_POLLS_BEFORE_OFFLINE = 3
    /** Compact and Cancel share a button, so the second half of a double click must not count. */
    const DOUBLE_CLICK_MS = 600
    const PRESSES = ['compact', 'cancel', 'set', 'show']
    /** @type {Promise<unknown>} */
    let queue = Promise.resolve()
    /** The sentences of the last answer, which fill the pill of the next session until its own answer comes. */
    let words = /** @type {PillView['words'] | undefined} */ (undefined)
    /** DSH keeps the route for its owner, so a guest gets no pill. */
    let isGuest = false

    /** Null when there is no answer. @param {object} body @returns {Promise<PillView | null>} */
    function post(body) {
      const send = async () => {
        // DSH's desktop builds bring their own transport.
        const response = await (window.__DSH_TRANSPORT__?.fetch ?? fetch)('api/compactTray/pill', {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify(body),
          keepalive: document.hidden, // the last request of a tab that is closing
          signal: AbortSignal.timeout(DEADLINE_MS),
        })
        isGuest = response.status === 403 && !words
        const answer = await response.json()
        return answer?.words ? answer : null
      }
      const answered = queue.then(send).catch(() => null)
      queue = answered
      return answered
    }

    class Poller {
      /** @param {string} session @param {() => void} onChange */
      constructor(session, onChange) {
        this.session = session
        this.onChange = onChange
        this.viewer = Math.random().toString(36).slice(2)
        /** The panel's state, which every request carries. @type {{open?: boolean, scope?: string}} */
        this.panel = {}
        /** @type {PillView | null} */
        this.answer = null
        /** @type {PillMishap | null} */
        this.mishap = null
        /** Stored under this is the bridge from which a result is due. A restart of DSH often needs a reload. */
        this.awaitedKey = `compact-tray.awaited.${session}`
        this.lostPolls = 0
        this.pressedAt = -Infinity
        this.listening = new AbortController()
        /** @type {ReturnType<typeof setTimeout> | undefined} */
        this.timer = undefined
      }

      start() {
        const { signal } = this.listening
        document.addEventListener('visibilitychange', () => this.send(document.hidden ? 'leave' : 'poll'), { signal })
        window.addEventListener('focus', () => document.hidden || this.send('focus'), { signal })
        if (!document.hidden) this.send('poll')
      }

      /** The last answer, with whatever has gone wrong since. @returns {Partial<PillView> | null} */
      view() {
        if (isGuest) return null
        const view = this.answer ?? { words, heading: words?.title, look: 'off', notes: [] }
        const isOffline = this.lostPolls >= LOST_POLLS_BEFORE_OFFLINE
        const mishaps = [this.mishap, isOffline && 'offline'].flatMap(
          (kind) => (kind && words?.[/** @type {PillMishap} */ (kind)]) || [],
        )
        if (mishaps.length === 0) return view
        /** @type {PillNote[]} */
        const notes = mishaps.map(({ text }) => ({ tone: 'error', text }))
        return { ...view, look: 'trouble', status: mishaps.at(-1)?.status, notes: [...notes, ...view.notes] }
      }

      /** Whether this press is a new one, and not the second half of a double click. */
      acceptsPress() {
        if (performance.now() - this.pressedAt < DOUBLE_CLICK_MS) return false
        this.pressedAt = performance.now()
        return true
      }

      /** @param {string} action @param {object} [details] @returns {Promise<PillView | null>} */
      async send(action, details) {
        clearTimeout(this.timer)
        const answer = await post({
          action,
          viewer: this.viewer,
          session: this.session,
          language: document.documentElement.lang,
          utc_offset: -new Date().getTimezoneOffset(),
          ...this.panel,
          ...details,
        })
        if (action === 'leave' || this.listening.signal.aborted) return answer
        this.take(action, answer)
        this.onChange()
        clearTimeout(this.timer)
        const wait = PRESSES.includes(action) ? AFTER_PRESS_MS : POLL_MS
        if (!document.hidden && !isGuest) this.timer = setTimeout(() => this.send('poll'), wait)
        return answer
      }

      /** @param {string} action @param {PillView | null} answer */
      take(action, answer) {
        if (PRESSES.includes(action)) this.mishap = answer ? null : 'lost'
        this.lostPolls = answer ? 0 : this.lostPolls + 1
        if (!answer) return
        const before = this.answer
        this.answer = answer
        words = answer.words
        if (!answer.bridgeId) return
        // Once a compaction starts or ends, the report is newer than what went wrong.
        const hasCompacted = answer.compactedAt && answer.compactedAt !== before?.compactedAt
        if (hasCompacted || (answer.busy && !before?.busy)) this.mishap = null
        if (this.mishap === 'lost' && answer.moment !== before?.moment) this.mishap = null
        const awaited = window.sessionStorage.getItem(this.awaitedKey) ?? answer.bridgeId
        if (answer.busy || action === 'compact') window.sessionStorage.setItem(this.awaitedKey, answer.bridgeId)
        else if (awaited !== answer.bridgeId && !answer.compactedAt && !PRESSES.includes(action))
          this.mishap = 'interrupted'
        else window.sessionStorage.removeItem(this.awaitedKey)
      }

      close() {
        // A compaction that is running well will end unseen, and a later restart is no news about it.
        if (!this.mishap && !this.lostPolls) window.sessionStorage.removeItem(this.awaitedKey)
        this.listening.abort()
        this.send('leave')
      }
    }

    return { Poller }
  },
})

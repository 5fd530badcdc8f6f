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
    /** Every other action is a press. */
    const LOOKS = ['poll', 'focus', 'leave']
    /** @type {Promise<unknown>} */
    let queue = Promise.resolve()
    /** The sentences of the last answer, which fill the pill of the next session until its own answer comes. */
    let words = /** @type {PillView['words'] | undefined} */ (undefined)
    /** DSH keeps the route for its owner, so a guest gets no pill. */
    let isGuest = false
    let isSignedOut = false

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
        }).catch(() => null)
        isGuest = response?.status === 403 && !words
        isSignedOut = response?.status === 401
        const answer = await response?.json()
        return answer?.words ? answer : null
      }
      const answered = queue.then(send).catch(() => null)
      queue = answered
      return answered
    }

    class Poller {
      /** @param {string} session @param {() => void} onChange @param {{read: Function, write: Function}} awaited */
      constructor(session, onChange, awaited) {
        this.session = session
        this.onChange = onChange
        this.viewer = Math.random().toString(36).slice(2)
        /** The panel's state, which every request carries. @type {{open?: boolean, scope?: string, page?: string}} */
        this.panel = {}
        /** @type {PillView | null} */
        this.answer = null
        this.isPressLost = false
        /** The host half's mark of a compaction under way. It is kept, since a restart of DSH often needs a reload. */
        this.awaited = awaited
        this.lostPolls = 0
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
        const kind = isSignedOut ? 'signedOut' : isOffline ? 'offline' : this.isPressLost && 'lost'
        const mishap = kind && words?.[kind]
        if (!mishap) return view
        return {
          ...view,
          look: 'trouble',
          status: mishap.status,
          notes: [{ tone: 'error', text: mishap.text }, ...view.notes],
        }
      }

      /** @param {string} action @param {object} [details] @returns {Promise<PillView | null>} */
      async send(action, details) {
        clearTimeout(this.timer)
        const answer = await post({
          action,
          viewer: this.viewer,
          session: this.session,
          language: document.documentElement.lang,
          awaited: this.awaited.read(),
          ...this.panel,
          ...details,
        })
        if (action === 'leave' || this.listening.signal.aborted) return answer
        this.take(action, answer)
        this.onChange()
        clearTimeout(this.timer)
        const wait = LOOKS.includes(action) ? POLL_MS : AFTER_PRESS_MS
        if (!document.hidden && !isGuest) this.timer = setTimeout(() => this.send('poll'), wait)
        return answer
      }

      /** @param {string} action @param {PillView | null} answer */
      take(action, answer) {
        if (!LOOKS.includes(action)) this.isPressLost = !answer
        this.lostPolls = answer ? 0 : this.lostPolls + 1
        if (!answer) return
        // Once a turn or a compaction starts or ends, the report is newer than the press.
        if (answer.moment !== this.answer?.moment || answer.awaited) this.isPressLost = false
        this.answer = answer
        words = answer.words
        if (answer.awaited !== undefined) this.awaited.write(answer.awaited)
      }

      close() {
        this.listening.abort()
        this.send('leave')
      }
    }

    return { Poller }
  },
})

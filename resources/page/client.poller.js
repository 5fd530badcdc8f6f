// Asks the pill's host half what to draw. A browser has six connections for all of DSH's tabs, and each tab keeps one
// for itself. So the pill holds none: it makes one short request at a time, and none in a hidden tab.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.poller.js',
  factory() {
    const POLL_MS = 1000
    const AFTER_CLICK_MS = 150
    const DEADLINE_MS = 10_000
    /** @type {Promise<unknown>} */
    let queue = Promise.resolve()

    /** Null when there is nothing to draw, or no answer. @param {object} body @returns {Promise<any>} */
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
        const answer = await response.json()
        return response.ok ? answer : null
      }
      queue = queue.then(send).catch(() => null)
      return queue
    }

    class Poller {
      /** @param {string} session @param {(view: PillView | null) => void} onView */
      constructor(session, onView) {
        this.session = session
        this.onView = onView
        this.viewer = Math.random().toString(36).slice(2)
        this.listening = new AbortController()
        /** @type {ReturnType<typeof setTimeout> | undefined} */
        this.timer = undefined
        const { signal } = this.listening
        document.addEventListener('visibilitychange', () => this.send(document.hidden ? 'leave' : 'poll'), { signal })
        window.addEventListener('focus', () => document.hidden || this.send('focus'), { signal })
        if (!document.hidden) this.send('poll')
      }

      /** @param {'poll' | 'focus' | 'leave' | 'show' | 'compact'} action */
      async send(action) {
        clearTimeout(this.timer)
        const view = await post({
          action,
          viewer: this.viewer,
          session: this.session,
          language: document.documentElement.lang,
        })
        if (action === 'leave' || document.hidden || this.listening.signal.aborted) return
        this.onView(view)
        clearTimeout(this.timer)
        this.timer = setTimeout(() => this.send('poll'), action === 'compact' ? AFTER_CLICK_MS : POLL_MS)
      }

      close() {
        this.listening.abort()
        this.send('leave')
      }
    }

    return { Poller }
  },
})

// Ends a double click at its first click, if that was on one of the pill's controls. The first click may put another
// control under the pointer, of the panel or of DSH's own, and the second was not meant for that one.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.double-click.js',
  factory() {
    const CONTROLS = '.compact-tray-pill :is(button, label:has([type=radio]))'
    const EVENTS = ['pointerdown', 'touchstart', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick']
    /** The browser counts a mouse's clicks by the system's own setting. It may not count taps, and never counts keys. */
    const UNCOUNTED_MS = 500
    const LONGEST_MS = 1500
    const NEAR_PX = 12

    /** @param {any} event */
    const isByKey = (event) => event.type === 'click' && event.detail === 0

    /** @param {any} first a click @param {any} event */
    function isSecond(first, event) {
      const isSoon = event.timeStamp - first.timeStamp < UNCOUNTED_MS
      if (isByKey(first) || isByKey(event)) return isSoon && isByKey(event) && event.target === first.target
      // A label passes the first click on to its radio button.
      if (event.target.type === 'radio') return false
      const { clientX, clientY } = event.touches?.[0] ?? event
      return event.detail > 1 || (isSoon && Math.hypot(clientX - first.clientX, clientY - first.clientY) < NEAR_PX)
    }

    /** @returns {() => void} stops the guard */
    function guardDoubleClicks() {
      let watching = new AbortController()
      /** @param {any} first */
      const watch = (first) => {
        if (first.target.type === 'radio' || !first.target.closest?.(CONTROLS)) return
        watching.abort()
        watching = new AbortController()
        // These listeners hold up scrolling, so they stay only for a moment. The window's come before the document's.
        const signal = AbortSignal.any([watching.signal, AbortSignal.timeout(LONGEST_MS)])
        const swallow = (/** @type {any} */ event) => {
          if (!isSecond(first, event)) {
            if (event.type === 'mousedown') watching.abort() // what follows belongs to this new press
            return
          }
          // A cancelled `pointerdown` has no `mousedown`, and only that one can hold back the focus and the selection.
          if (event.type !== 'pointerdown') event.preventDefault()
          event.stopImmediatePropagation()
        }
        for (const type of EVENTS) window.addEventListener(type, swallow, { signal, capture: true, passive: false })
      }
      document.addEventListener('click', watch, true)
      return () => {
        document.removeEventListener('click', watch, true)
        watching.abort()
      }
    }

    return { guardDoubleClicks }
  },
})

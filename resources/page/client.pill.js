// Draws the view that the host half sends, in the row of controls under DSH's input box.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.pill.js',
  factory(/** @type {(name: string) => any} */ load) {
    const { createElement: h, useEffect, useRef, useState } = load('react')
    const SLOT = 'conversation.input.left'

    /** A click leaves the caret in the input box, as DSH's own controls do. @param {Event} event */
    const keepFocus = (event) => event.preventDefault()

    /** @param {PillView} view @param {(action: string) => void} send */
    function draw({ heading, look, status, fill, usage, hint, button, notice }, send) {
      /** @type {(action: string, attributes: object, ...children: unknown[]) => unknown} */
      const control = (action, attributes, ...children) =>
        h(
          'button',
          { type: 'button', 'data-part': action, onMouseDown: keepFocus, onClick: () => send(action), ...attributes },
          ...children,
        )
      const bar = h('span', { 'data-part': 'bar' }, h('span', { style: { width: `${fill * 100}%` } }))
      const spoken = [heading, usage, status].filter(Boolean).join(', ')
      return h(
        'span',
        { className: 'compact-tray-pill', 'data-look': look },
        h(
          'span',
          { 'data-part': 'controls' },
          control('show', { title: hint, 'aria-label': spoken }, h('span', { 'data-part': 'heading' }, heading), bar),
          button && control('compact', { title: button.hint, disabled: !button.enabled }, button.label),
          status && h('span', { 'data-part': 'status', title: hint }, status),
        ),
        h('span', { 'data-part': 'notice', role: 'status', 'data-failed': notice?.failed }, notice?.text),
      )
    }

    /** @param {Context} ctx @param {any} Poller @param {string} style */
    function mount(ctx, Poller, style) {
      /** @param {{sessionId: string}} props */
      function SessionPill({ sessionId }) {
        const [view, setView] = useState(null)
        const poller = useRef(null)
        useEffect(() => {
          poller.current = new Poller(sessionId, setView)
          return () => poller.current.close()
        }, [sessionId])
        return view && draw(view, (action) => poller.current.send(action))
      }
      /** The key drops one session's figures before the next one's are shown. @param {{sessionId: string}} props */
      const Pill = ({ sessionId }) => h(SessionPill, { sessionId, key: sessionId })

      ctx.effect(() => {
        const sheet = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: style }))
        return () => sheet.remove()
      })
      ctx.slots.inject(SLOT, () => ctx.slots.register({ name: SLOT, id: 'compact-tray-pill', order: 100 }, Pill))
    }

    return { mount }
  },
})

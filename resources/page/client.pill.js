// Draws the pill, in the row of controls under DSH's input box. Its size never depends on what it shows, because that
// row would wrap and the input box would jump.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.pill.js',
  factory(/** @type {(name: string) => any} */ load) {
    const { createElement: h, useEffect, useReducer, useRef, useState } = load('react')
    const SLOT = 'conversation.input.left'

    /** A click leaves the caret in the input box, as DSH's own controls do. @param {Event} event */
    const keepFocus = (event) => event.preventDefault()

    /**
     * It is never `disabled`, because a disabled button loses the keyboard's focus.
     * @param {{part: string, enabled?: boolean, onPress: () => void}} props
     */
    const Button = ({ part, enabled = true, onPress, ...rest }) =>
      h('button', {
        type: 'button',
        'data-part': part,
        'aria-disabled': !enabled,
        onClick: () => enabled && onPress(),
        ...rest,
      })

    /** @param {{fill?: number}} props */
    const Bar = ({ fill = 0 }) => h('span', { 'data-part': 'bar' }, h('span', { style: { width: `${fill * 100}%` } }))

    /** @param {{sessionId: string, parts: any}} props */
    function SessionPill({ sessionId, parts }) {
      const [, redraw] = useReducer((/** @type {number} */ count) => count + 1, 0)
      const [poller] = useState(() => new parts.Poller(sessionId, redraw))
      const [isOpen, setOpen] = useState(false)
      const [focus, setFocus] = useState('')
      const anchor = useRef(null)
      const sentFocus = useRef('')
      useEffect(() => {
        poller.start()
        return () => poller.close()
      }, [])
      /** @type {Partial<PillView> | null} */
      const view = poller.view()
      // A focus is for one summary. It stays in its field after a failure, for the next try.
      useEffect(() => {
        if (!view?.compactedAt) return
        if (focus === sentFocus.current) setFocus('')
        sentFocus.current = ''
      }, [view?.compactedAt])
      if (!view) return null
      const { heading, value, status, figures, buttons, words } = view

      /** @type {(action?: string, details?: object) => void} */
      const press = (action, details) => poller.acceptsPress() && poller.send(action, details)
      const run = () => {
        sentFocus.current = focus
        press(buttons?.action, { focus })
      }
      const usage = figures?.map((figure) => `${figure.label} ${figure.value}`).join(' · ')
      const opener = {
        part: 'open',
        title: usage,
        'aria-label': [heading, usage, status].filter(Boolean).join(', '),
        'aria-haspopup': 'dialog',
        'aria-expanded': isOpen,
        onMouseDown: keepFocus,
        onPress: () => setOpen(!isOpen),
      }
      const compact = {
        part: 'compact',
        title: buttons?.hint,
        enabled: buttons?.enabled ?? false,
        onMouseDown: keepFocus,
        onPress: run,
      }
      const panel = { view, poller, anchor, press, run, focus, setFocus, close: () => setOpen(false) }
      return h(
        'span',
        { className: 'compact-tray-pill', 'data-look': view.look, 'data-empty': !words, ref: anchor },
        h(
          'span',
          { 'data-part': 'controls' },
          h(
            Button,
            opener,
            h('span', { 'data-part': 'heading' }, heading),
            h('span', { 'data-part': 'value' }, value ?? '—'),
            h(Bar, { fill: view.fill }),
          ),
          h(Button, compact, buttons?.short ?? words?.compact),
          h('span', { 'data-part': 'status', role: 'status' }, status),
        ),
        isOpen && h(parts.Panel, { ...panel, parts }),
      )
    }

    /** @param {Context} ctx @param {any} parts all that the page's files export */
    function mount(ctx, parts) {
      /** The key drops one session's figures before the next one's are shown. @param {{sessionId: string}} props */
      const Pill = ({ sessionId }) => h(SessionPill, { sessionId, parts, key: sessionId })
      ctx.effect(() => {
        const textContent = parts.style + parts.panelStyle
        const sheet = document.head.appendChild(Object.assign(document.createElement('style'), { textContent }))
        return () => sheet.remove()
      })
      ctx.slots.inject(SLOT, () => ctx.slots.register({ name: SLOT, id: 'compact-tray-pill', order: 100 }, Pill))
    }

    return { mount, Button, Bar }
  },
})

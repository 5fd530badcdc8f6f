// Draws the pill, in the row of controls under DSH's input box. Its size never depends on what it shows, because that
// row would wrap and the input box would jump.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.pill.js',
  factory(/** @type {(name: string) => any} */ load) {
    const { createElement: h, useEffect, useLayoutEffect, useReducer, useRef, useState } = load('react')
    const SLOT = 'conversation.input.left'
    const MARGIN = 8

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

    /** @param {{offer: PillOffer, poller: any, subject?: string}} props */
    function Offer({ offer: { part, label, press }, poller, subject }) {
      const onPress = () => poller.send(press.action, press)
      return h(Button, { part, 'aria-label': subject && `${label}: ${subject}`, onPress }, label)
    }

    /** @param {{fill?: number}} props */
    const Bar = ({ fill = 0 }) => h('span', { 'data-part': 'bar' }, h('span', { style: { width: `${fill * 100}%` } }))

    /** The reply in an answer. It speaks of the session as it was then, so it goes when that has changed. @param {any} poller */
    function useReply(poller) {
      const [answer, setAnswer] = useState(null)
      return [answer && answer.moment === poller.answer?.moment ? answer.reply : {}, setAnswer]
    }

    /** DSH's other controls decide where the pill is, so the line is moved sideways if it would leave the input box. @param {{text?: string}} props */
    function Status({ text }) {
      const ref = useRef(null)
      useLayoutEffect(() => {
        const line = ref.current
        line.style.marginLeft = ''
        if (!text) return
        const { left, right } = line.getBoundingClientRect()
        const room = (line.closest('[data-composer-card]') ?? document.body).getBoundingClientRect()
        line.style.marginLeft = `${Math.max(room.left + MARGIN - left, Math.min(0, room.right - MARGIN - right))}px`
      })
      return h('span', { 'data-part': 'status', role: 'status', ref }, text)
    }

    /** @param {{sessionId: string, openSession: (id: string) => void, parts: any}} props */
    function SessionPill({ sessionId, openSession, parts }) {
      const [, redraw] = useReducer((/** @type {number} */ count) => count + 1, 0)
      const [poller] = useState(() => new parts.Poller(sessionId, redraw, parts.kept(sessionId, 'under-way')))
      const [isOpen, setOpen] = useState(false)
      const focus = parts.useTyped(poller, 'focus')
      const goal = parts.useTyped(poller, 'goal')
      const anchor = useRef(null)
      useEffect(() => {
        poller.start()
        return () => poller.close()
      }, [])
      /** @type {Partial<PillView> | null} */
      const view = poller.view()
      if (!view) return null
      const { heading, value, status, figures, buttons, words } = view

      const run = () => poller.send(buttons?.action, buttons?.focus && { focus: focus.text, ticket: focus.ticket })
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
      const panel = { view, poller, anchor, run, focus, goal, openSession, close: () => setOpen(false) }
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
          h(Status, { text: status }),
        ),
        isOpen && h(parts.Panel, { ...panel, parts }),
      )
    }

    /** @param {Context} ctx @param {any} parts all that the page's files export */
    function mount(ctx, parts) {
      /** @param {string} id */
      const openSession = (id) => ctx.get('uiWorkspace')?.openSession(id)
      /** The key drops one session's figures before the next one's are shown. @param {{sessionId: string}} props */
      const Pill = ({ sessionId }) => h(SessionPill, { sessionId, openSession, parts, key: sessionId })
      ctx.effect(parts.guardDoubleClicks)
      ctx.effect(() => {
        const textContent = parts.style + parts.panelStyle + parts.pagesStyle
        const sheet = document.head.appendChild(Object.assign(document.createElement('style'), { textContent }))
        return () => sheet.remove()
      })
      ctx.slots.inject(SLOT, () => ctx.slots.register({ name: SLOT, id: 'compact-tray-pill', order: 100 }, Pill))
    }

    return { mount, Button, Offer, Bar, useReply }
  },
})

// Draws the panel that the pill opens. It grows upwards from the pill, so the parts that come and go are at its top,
// and the controls stay under the pointer.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.panel.js',
  factory(/** @type {(name: string) => any} */ load) {
    const { createElement: h, Fragment, useLayoutEffect, useRef } = load('react')
    const MARGIN = 8

    /** Above the pill. A window that is too low for that gets the panel over the pill. @param {any} panel @param {any} pill */
    function place(panel, pill) {
      const { clientWidth, clientHeight } = document.documentElement
      const { left, top } = pill.getBoundingClientRect()
      const room = Math.max(top - 2 * MARGIN, Math.min(panel.scrollHeight, clientHeight - 2 * MARGIN))
      panel.style.left = `${Math.max(MARGIN, Math.min(left, clientWidth - panel.offsetWidth - MARGIN))}px`
      panel.style.bottom = `${clientHeight - room - MARGIN}px`
    }

    /** Opens it in the browser's top layer, and closes it on Escape, or on a press or a focus outside. @param {any} props */
    function usePopover({ anchor, poller, close, dismiss }) {
      const ref = useRef(null)
      useLayoutEffect(() => {
        const listening = new AbortController()
        const options = { signal: listening.signal, capture: true }
        const leave = (/** @type {any} */ event) => anchor.current.contains(event.target) || close()
        /** DSH must not see this Escape, which it takes as a wish to stop the turn. @param {any} event */
        const onKeyDown = (event) => {
          if (event.key !== 'Escape' || event.isComposing) return
          event.preventDefault()
          event.stopImmediatePropagation()
          dismiss()
        }
        window.addEventListener('keydown', onKeyDown, options)
        document.addEventListener('pointerdown', leave, options)
        document.addEventListener('focusin', leave, options)
        window.addEventListener('resize', () => place(ref.current, anchor.current), options)
        ref.current.showPopover()
        ref.current.focus({ preventScroll: true })
        poller.panel = { open: true }
        poller.send('focus')
        return () => {
          listening.abort()
          poller.panel = {}
        }
      }, [])
      useLayoutEffect(() => {
        place(ref.current, anchor.current)
        // A button that had the focus may just have gone.
        if (document.activeElement === document.body) ref.current.focus({ preventScroll: true })
      })
      return ref
    }

    /** @param {{note: PillNote, poller: any, parts: any}} props */
    const Note = ({ note: { tone, text, offer }, poller, parts }) =>
      h(
        'div',
        { 'data-part': 'note', 'data-tone': tone },
        h('p', null, text),
        offer && h(parts.Offer, { offer, poller }),
        offer?.hint && h('small', null, offer.hint),
      )

    /** @param {any} props */
    function CompactRow({ view, run: onPress, focus, parts }) {
      const { action, enabled, label, hint, focus: name } = view.buttons
      const isBusy = action === 'cancel'
      const field = {
        'data-part': 'focus',
        value: focus.text,
        placeholder: name,
        'aria-label': name,
        readOnly: isBusy,
        onChange: focus.onChange,
        // While an input method is composing, Enter belongs to it. Safari marks that only by the code 229.
        onKeyDown: (/** @type {any} */ { key, keyCode, nativeEvent }) => {
          if (key === 'Enter' && !nativeEvent.isComposing && keyCode !== 229 && enabled && !isBusy) onPress()
        },
      }
      return h(
        'div',
        { 'data-part': 'compact-row' },
        name && h('input', field),
        h(parts.Button, { part: 'run', enabled, title: hint, 'data-primary': !isBusy, onPress }, label),
      )
    }

    /** @param {any} props */
    function FrontPage(props) {
      const { poller, parts } = props
      /** @type {Partial<PillView>} */
      const view = props.view
      const figures = view.figures?.map(({ label, value }) =>
        h('div', { key: label }, h('dt', null, label), h('dd', null, value)),
      )
      return h(
        Fragment,
        null,
        figures && h('dl', { 'data-part': 'figures' }, figures),
        figures && h(parts.Bar, { fill: view.fill }),
        view.controls && h(parts.ThresholdControls, { controls: view.controls, poller, parts }),
        view.result && h('p', { 'data-part': 'result' }, view.result),
        view.buttons && h(CompactRow, props),
        view.rows && h(parts.Rows, props),
      )
    }

    /** @param {any} props */
    function Panel(props) {
      const { anchor, poller, close, parts } = props
      /** @type {Partial<PillView>} */
      const view = props.view
      const dismiss = () => {
        anchor.current.querySelector('button').focus()
        close()
      }
      const ref = usePopover({ ...props, dismiss })
      /** @param {string} [name] none for the front page */
      const turnTo = (name) => {
        poller.panel = { ...poller.panel, page: name }
        poller.onChange()
        poller.send('focus')
      }
      // The last answer may be for a page that the user has left.
      const page = view.page?.name === poller.panel.page ? view.page : undefined
      const notes = view.notes?.map((note, key) => h(Note, { key, note, poller, parts }))
      const dialog = { role: 'dialog', 'aria-label': view.words?.title, popover: 'manual', tabIndex: -1 }
      const show = { part: 'show', onPress: () => poller.send('show') }
      return h(
        'div',
        { 'data-part': 'panel', ...dialog, ref },
        h(
          'header',
          null,
          page && h(parts.Button, { part: 'back', 'aria-label': view.words?.back, onPress: () => turnTo() }),
          h('h2', null, page?.title ?? view.heading),
          view.appLink && !page && h(parts.Button, show, view.appLink),
          h(parts.Button, { part: 'close', 'aria-label': view.words?.close, onPress: dismiss }),
        ),
        notes,
        page ? h(parts.pages[page.name], { ...props, page }) : h(FrontPage, { ...props, turnTo }),
      )
    }

    return { Panel }
  },
})

// Draws the panel's threshold controls: the scope, the switch, the slider and the presets.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.threshold.js',
  factory(/** @type {(name: string) => any} */ load) {
    const { createElement: h, Fragment, useEffect, useId, useRef, useState } = load('react')
    /** Each arrow key ends a move of the slider, and only the last of a quick series is sent. */
    const SETTLE_MS = 350

    /** @param {{controls: PillControls, choose: (scope: string) => void}} props */
    function Scopes({ controls, choose }) {
      const name = useId()
      const options = controls.scopes.map(({ kind, label }) => {
        const radio = { type: 'radio', name, checked: kind === controls.scope, onChange: () => choose(kind) }
        return h('label', { key: kind, 'data-part': `scope-${kind}` }, h('input', radio), label)
      })
      return h('div', { 'data-part': 'scopes', role: 'radiogroup', 'aria-label': controls.names.scope }, options)
    }

    /** @param {{controls: PillControls, trial: number | null, onMove: Function, onRelease: Function}} props */
    function Slider({ controls, trial, onMove, onRelease }) {
      const { min, max, percent } = controls.slider
      /** @param {string} value */
      const allowed = (value) => Math.min(Math.max(Number(value), min), max)
      const ref = useRef(null)
      // The browser moves the thumb as soon as a finger lands, before it knows that the finger came to scroll.
      const isScrolling = useRef(false)
      const endTouch = () =>
        setTimeout(() => {
          isScrolling.current = false
        })
      const onPointerCancel = () => {
        isScrolling.current = true
        onMove(null)
      }
      // React's onChange comes with each move. The browser's own event comes on release.
      useEffect(() => {
        const slider = ref.current
        const release = () => isScrolling.current || onRelease(allowed(slider.value))
        slider.addEventListener('change', release)
        return () => slider.removeEventListener('change', release)
      })
      const value = trial ?? percent
      const text = `${value}%`
      // A threshold in tokens can fire outside the range that the slider can set.
      const ends = { min: Math.min(min, percent), max: Math.max(max, percent) }
      return h(
        Fragment,
        null,
        h('input', {
          type: 'range',
          'data-part': 'slider',
          'aria-label': controls.names.slider,
          'aria-valuetext': text,
          style: { '--share': (value - ends.min) / (ends.max - ends.min) },
          ...ends,
          ...{ ref, value, onPointerCancel, onTouchEnd: endTouch, onTouchCancel: endTouch },
          onChange: (/** @type {any} */ event) => isScrolling.current || onMove(allowed(event.target.value)),
        }),
        h('span', { 'data-part': 'setting' }, text),
      )
    }

    /** @param {{controls: PillControls, poller: any, parts: any}} props */
    function ThresholdControls({ controls, poller, parts: { Button, useReply } }) {
      const [scope, setScope] = useState(controls.scope)
      /** The percent that the user has chosen and that is not in force yet. */
      const [trial, setTrial] = useState(null)
      const [reply, setReply] = useReply(poller)
      /** The change that a question is about. */
      const asking = useRef(null)
      const settling = useRef(undefined)
      const moves = useRef(0)
      const answers = useRef(null)
      // The scope stays as it is while the panel is open, also when a change makes another scope the ruling one.
      useEffect(() => {
        poller.panel = { ...poller.panel, scope }
      }, [scope])

      /** @param {number | null} percent */
      const move = (percent) => {
        clearTimeout(settling.current)
        moves.current += 1
        asking.current = null
        setTrial(percent)
        setReply(null)
      }
      // The slider goes back when a question is out of date.
      useEffect(() => {
        if (asking.current && !reply.question) setTrial(null)
      }, [reply.question])
      /** @param {PillChange} wanted @param {boolean} [confirmed] */
      const send = async (wanted, confirmed) => {
        const asked = moves.current
        const answer = await poller.send('set', { wanted, confirmed })
        if (asked !== moves.current) return
        if (answer?.reply.question) asking.current = wanted
        else setTrial(null)
        setReply(answer)
      }
      /** @param {any} change @param {Partial<PillChange>} [place] */
      const set = (change, place) => {
        move(change.percent ?? null)
        send({ scope, owner: controls.scopes.find(({ kind }) => kind === scope)?.owner, ...place, change })
      }
      /** @param {number} percent */
      const release = (percent) => {
        clearTimeout(settling.current)
        settling.current = setTimeout(() => set({ percent }), SETTLE_MS)
      }
      /** @param {string} kind */
      const choose = (kind) => {
        move(null)
        setScope(kind)
        poller.panel = { ...poller.panel, scope: kind }
        poller.send('focus')
      }
      /** @param {boolean} isYes */
      const decide = (isYes) => {
        const wanted = asking.current
        answers.current.closest('[role=dialog]').focus({ preventScroll: true })
        move(isYes ? trial : null)
        if (isYes) send(wanted, true)
      }

      const { question, refusal } = /** @type {PillReply} */ (reply)
      const stop = trial === null ? null : controls.stops?.[trial - controls.slider.min]
      const clear = !question && !refusal && !stop && controls.hint.clear
      const tone = refusal ? 'error' : question || stop?.warns ? 'warning' : undefined
      // The question takes the keyboard's focus, except from the slider, which the user may still be moving.
      const autoFocus = document.activeElement?.type !== 'range'
      const presets = controls.presets.map(({ percent, chosen, limited, warns, hint }) => {
        const marks = { 'aria-pressed': chosen, 'data-limited': limited, 'data-warns': warns, title: hint }
        const onPress = () => set({ percent })
        return h(Button, { key: percent, part: `preset-${percent}`, ...marks, onPress }, `${percent}%`)
      })
      return h(
        Fragment,
        null,
        h(
          'div',
          { 'data-part': 'hint', 'data-tone': tone, ref: answers },
          h('p', { 'aria-live': 'polite' }, question?.text ?? refusal ?? stop?.text ?? controls.hint.text),
          clear && h(Button, { part: 'clear', onPress: () => set(clear.change.change, clear.change) }, clear.label),
          question && h(Button, { part: 'yes', onPress: () => decide(true) }, question.yes),
          question && h(Button, { part: 'no', autoFocus, onPress: () => decide(false) }, question.no),
        ),
        h(Scopes, { controls: { ...controls, scope }, choose }),
        h(
          'div',
          { 'data-part': 'slider-row', 'data-in-force': controls.enabled && controls.reaches },
          h(Button, {
            part: 'switch',
            role: 'switch',
            'aria-checked': controls.enabled,
            'aria-label': controls.names.switch,
            onPress: () => set(controls.enabled ? 'off' : 'on'),
          }),
          h(Slider, { controls, trial, onMove: move, onRelease: release }),
        ),
        h('div', { 'data-part': 'presets', 'data-in-force': controls.reaches }, presets),
      )
    }

    return { ThresholdControls }
  },
})

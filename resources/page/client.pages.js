// Draws the panel's three rows, and the page behind each: the largest results, the notes, and the hand-off.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.pages.js',
  factory(/** @type {(name: string) => any} */ load) {
    const { createElement: h, Fragment, useState } = load('react')

    /** @param {{view: PillView, turnTo: (page: string) => void, poller: any, parts: any}} props */
    function Rows({ view, turnTo, poller, parts }) {
      const hasDraft = parts.kept(poller.session, 'notes').read() !== null
      const rows = view.rows?.map(({ page, label, detail }) =>
        h(
          parts.Button,
          { key: page, part: `row-${page}`, onPress: () => turnTo(page) },
          h('span', null, label),
          h('small', null, page === 'notes' && hasDraft ? view.words.unsaved : detail),
        ),
      )
      return h('nav', null, rows)
    }

    /** @param {{page: PillResultsPage, poller: any, parts: any}} props */
    function Results({ page, poller, parts }) {
      const items = page.items.map(({ id, label, size, waiting, offer }) =>
        h(
          'li',
          { key: id, 'data-waiting': waiting },
          h('span', { 'data-part': 'item', title: label }, label),
          h('span', { 'data-part': 'size' }, size),
          offer && h(parts.Offer, { offer, poller, subject: label }),
        ),
      )
      return h(
        Fragment,
        null,
        h('p', { 'data-part': 'about', 'aria-live': 'polite' }, page.hint),
        items.length > 0 && h('ul', { 'data-part': 'items' }, items),
      )
    }

    /** A draft remembers the notes that it began with. @param {{page: PillNotesPage, poller: any, parts: any}} props */
    function Notes({ page, poller, parts: { Button, useKept, useReply } }) {
      const [draft, keepDraft] = useKept(poller.session, 'notes')
      const [reply, setReply] = useReply(poller)
      const [isSaving, setSaving] = useState(false)
      /** @param {{text: string, was: string} | null} next */
      const edit = (next) => {
        keepDraft(next?.text === page.text ? null : next)
        setReply(null)
      }
      const save = async () => {
        setSaving(true)
        const answer = await poller.send('save_notes', draft)
        keepDraft(answer?.reply.isSaved ? null : (answer?.reply.draft ?? draft))
        setReply(answer)
        setSaving(false)
      }
      const field = {
        'data-part': 'notes',
        'aria-label': page.title,
        placeholder: page.placeholder,
        rows: 7,
        autoFocus: true,
        readOnly: isSaving,
        value: draft?.text ?? page.text,
        onChange: (/** @type {any} */ event) => edit({ text: event.target.value, was: draft?.was ?? page.text }),
      }
      const about = { 'data-part': 'about', 'data-tone': reply.refusal && 'error', 'aria-live': 'polite' }
      return h(
        Fragment,
        null,
        h('p', about, reply.refusal ?? (reply.isSaved ? page.saved : page.hint)),
        h('textarea', field),
        h(
          'footer',
          null,
          h(Button, { part: 'discard', enabled: Boolean(draft), onPress: () => edit(null) }, page.discard),
          h(
            Button,
            { part: 'save', 'data-primary': true, enabled: Boolean(draft) && !isSaving, onPress: save },
            page.save,
          ),
        ),
      )
    }

    /** @param {{page: PillHandoffPage, goal: any, poller: any, openSession: (id?: string) => void, parts: any}} props */
    function Handoff({ page, goal, poller, openSession, parts }) {
      const { action, label, enabled } = page.button
      const onPress = () =>
        action === 'open' ? openSession(page.sessionId) : poller.send(action, { goal: goal.text, ticket: goal.ticket })
      const field = page.goal && {
        'data-part': 'goal',
        placeholder: page.goal.placeholder,
        rows: 3,
        readOnly: action !== 'hand_off',
        value: goal.text,
        onChange: goal.onChange,
      }
      const button = { part: 'hand-off', 'data-primary': action !== 'cancel_handoff', enabled, onPress }
      return h(
        Fragment,
        null,
        h('p', { 'data-part': 'about', 'aria-live': 'polite' }, page.hint),
        page.warning && h('p', { 'data-part': 'note', 'data-tone': 'warning' }, page.warning),
        field && h('label', null, page.goal?.label, h('textarea', field)),
        h('footer', null, h(parts.Button, button, label)),
      )
    }

    return { Rows, pages: { results: Results, notes: Notes, handoff: Handoff } }
  },
})

// What a tab keeps for a session while the user visits another, or reloads the page: above all, text that was typed.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.kept.js',
  factory(/** @type {(name: string) => any} */ load) {
    const { useEffect, useState } = load('react')

    /** Null removes the value. @param {string} session @param {string} name */
    function kept(session, name) {
      const key = `compact-tray.${name}.${session}`
      return {
        read: () => JSON.parse(window.sessionStorage.getItem(key)),
        /** @param {unknown} value */
        write: (value) =>
          value === null
            ? window.sessionStorage.removeItem(key)
            : window.sessionStorage.setItem(key, JSON.stringify(value)),
      }
    }

    /** As `useState(null)`, but it is kept. @param {string} session @param {string} name */
    function useKept(session, name) {
      const place = kept(session, name)
      const [value, setValue] = useState(place.read)
      /** @param {unknown} next */
      const keep = (next) => {
        setValue(next)
        place.write(next)
      }
      return [value, keep]
    }

    /**
     * Text for one request, such as a summary's focus. It stays after a failure, for the next try. Each edit gets a new
     * ticket, and the field is emptied when the host half says that this ticket's request has succeeded.
     * @param {any} poller
     * @param {string} name
     */
    function useTyped(poller, name) {
      const [typed, keep] = useKept(poller.session, name)
      const isUsed = typed && poller.answer?.usedTickets?.[name] === typed.ticket
      useEffect(() => {
        if (isUsed) keep(null)
      }, [isUsed])
      /** @param {any} event */
      const onChange = ({ target }) => keep(target.value ? { text: target.value, ticket: Math.random() } : null)
      return { text: typed?.text ?? '', ticket: typed?.ticket, onChange }
    }

    return { kept, useKept, useTyped }
  },
})

// The pill's entry in DSH's page, which does not boot if an entry fails or waits. So this one declares no `inject`,
// and only starts to fetch the rest.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  factory: (/** @type {any} */ require) => ({
    /** @param {Context} root */
    apply(root) {
      const start = async () => {
        const parts = ['./client.pill.js', './client.poller.js', './client.style.js']
        const [{ mount }, { Poller }, { style }] = await Promise.all(parts.map((part) => require.async(part)))
        root.inject(['slots'], (/** @type {Context} */ ctx) => mount(ctx, Poller, style))
      }
      start().catch((error) => console.warn('The pill of DSH Compact Tray did not start:', error))
    },
  }),
})

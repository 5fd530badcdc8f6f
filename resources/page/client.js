// The pill's entry in DSH's page, which does not boot if an entry fails or waits. So this one declares no `inject`,
// and only starts to fetch the rest.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  factory: (/** @type {any} */ require) => ({
    /** @param {Context} root */
    apply(root) {
      const start = async () => {
        const names = [
          'pill',
          'panel',
          'threshold',
          'pages',
          'poller',
          'kept',
          'double-click',
          'style',
          'panel-style',
          'pages-style',
        ]
        const loaded = await Promise.all(names.map((name) => require.async(`./client.${name}.js`)))
        const parts = Object.assign({}, ...loaded)
        root.inject(['slots'], (/** @type {Context} */ ctx) => parts.mount(ctx, parts))
      }
      start().catch((error) => console.warn('The pill of DSH Compact Tray did not start:', error))
    },
  }),
})

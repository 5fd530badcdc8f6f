// The looks of the panel's three rows, and of the pages behind them.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.pages-style.js',
  factory: () => ({
    pagesStyle: `
.compact-tray-pill [data-part='panel'] {
  & > nav { margin: 12px 0 -8px; padding-top: 5px; border-top: 1px solid var(--line); }
  & nav button {
    display: flex;
    align-items: center;
    gap: 10px;
    width: calc(100% + 16px);
    margin: 0 -8px;
    padding: 0 11px 0 8px;
    color: var(--dsw-alias-label-primary);
    font-weight: 400;
    white-space: nowrap;
  }
  & nav small { flex: 1; color: var(--dsw-alias-label-tertiary); text-align: right; }
  & :is(nav small, [data-part='item']) { min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }

  & [data-part='back'] { display: grid; place-content: center; width: var(--control-height); margin: 0 -2px 0 -10px; }
  & nav button::after,
  & [data-part='back']::before { content: ''; flex: none; width: 6px; height: 6px; border: solid; border-width: 1px 1px 0 0; }
  & nav button::after { color: var(--dsw-alias-label-tertiary); rotate: 45deg; }
  & [data-part='back']::before { width: 7px; height: 7px; margin-left: 3px; rotate: -135deg; }

  /* It has room for two lines, so that the panel keeps its height when the words change. */
  & > [data-part='about'] { min-height: 36px; }
  & > p:is([data-part='about'], [data-part='note']) { margin-top: 8px; }

  & > [data-part='items'] { margin: 8px 0 -8px; padding: 0; list-style: none; }
  & li { display: flex; align-items: center; gap: 8px; min-height: calc(var(--control-height) + 6px); border-top: 1px solid var(--line); }
  & [data-part='item'] { flex: 1; color: var(--dsw-alias-label-primary); }
  & [data-part='size'] { font-variant-numeric: tabular-nums; white-space: nowrap; }
  & [data-waiting='true'] > span { color: var(--dsw-alias-label-tertiary); text-decoration: line-through; }
  & li button { flex: none; width: 72px; margin-right: -6px; color: var(--blue); white-space: nowrap; }
  & li button:lang(zh) { width: 44px; }

  & > label { display: block; color: var(--dsw-alias-label-tertiary); }
  & > label textarea { margin-top: 4px; }
  & textarea { display: block; width: 100%; padding: 6px 8px; resize: none; }
  & footer { display: flex; justify-content: flex-end; gap: 8px; }
  & [data-part='discard'] { padding: 0 8px; }
}
`,
  }),
})

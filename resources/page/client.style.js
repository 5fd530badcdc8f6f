// The pill's looks. The colours are DSH's own variables, so it follows the theme.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.style.js',
  factory: () => ({
    style: `
.compact-tray-pill {
  --accent: var(--dsw-alias-state-business-primary);
  display: inline-flex;
  color: var(--dsw-alias-label-secondary);
  font-size: 12px;
  line-height: 16px;
  white-space: nowrap;

  &[data-look='near'] { --accent: var(--dsw-alias-state-warn-primary); }
  &[data-look='ready'] { --accent: var(--dsw-alias-state-success-primary); }
  &[data-look='trouble'] { --accent: var(--dsw-alias-state-error-primary); }
  &[data-look='off'] { --accent: var(--dsw-alias-label-caption); }

  & [data-part='controls'] {
    position: relative;
    display: inline-flex;
    box-sizing: border-box;
    height: 28px;
    border: 1px solid var(--dsw-alias-border-l2);
    border-radius: 14px;
  }
  & button {
    padding: 0 10px;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    font-weight: 500;
    cursor: pointer;
  }
  & button:enabled:hover { background: var(--dsw-alias-interactive-bg-hover); }
  & button:focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: -1px; }
  & button:disabled { color: var(--dsw-alias-label-tertiary); cursor: default; }
  & [data-part='show'] { display: grid; align-content: center; gap: 1px; padding-left: 12px; border-radius: 13px; }
  & [data-part='show']:has(+ button) { border-radius: 13px 0 0 13px; }
  & [data-part='compact'] { border-left: 1px solid var(--dsw-alias-border-l2); border-radius: 0 13px 13px 0; }

  & [data-part='bar'] { height: 3px; overflow: hidden; border-radius: 2px; background: var(--dsw-alias-border-l2); }
  & [data-part='bar'] > span { display: block; height: 100%; border-radius: 2px; background: var(--accent); }

  /* Above the pill: beside it, DSH's row of controls would wrap and the input box would jump. */
  & [data-part='status'] {
    position: absolute;
    bottom: calc(100% + 2px);
    left: 12px;
    display: flex;
    align-items: center;
    gap: 4px;
    font-size: 11px;
    line-height: 14px;
  }
  & [data-part='status']::before { content: ''; width: 6px; height: 6px; border-radius: 50%; background: var(--accent); }

  /* It is placed against DSH's input box, so that it covers nothing that is being typed. */
  & [data-part='notice'] { position: absolute; bottom: calc(100% + 8px); }
  & [data-part='notice']:not(:empty) {
    z-index: 10;
    width: max-content;
    max-width: min(420px, 55cqw);
    padding: 6px 10px;
    border-radius: 8px;
    background: var(--dsw-alias-toast-bg);
    color: var(--dsw-alias-toast-label);
    white-space: normal;
    overflow-wrap: anywhere;
    pointer-events: none;
  }
  & [data-part='notice'][data-failed='true'] { box-shadow: inset 3px 0 var(--dsw-alias-state-error-primary); }

  @media (prefers-reduced-motion: no-preference) {
    &[data-look='compacting'] [data-part='bar'] > span,
    &[data-look='preparing'] [data-part='status']::before { animation: compact-tray-pulse 0.8s infinite alternate; }
  }
}
@keyframes compact-tray-pulse { to { opacity: 0.3; } }
`,
  }),
})

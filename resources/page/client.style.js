// The pill's looks. The colours are DSH's own variables, so it follows the theme.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.style.js',
  factory: () => ({
    style: `
.compact-tray-pill {
  --accent: var(--dsw-alias-state-business-primary);
  position: relative;
  display: inline-flex;
  align-items: center;
  gap: 8px;
  color: var(--dsw-alias-label-secondary);
  font-size: 12px;
  line-height: 16px;
  white-space: nowrap;

  &[data-look='near'] { --accent: var(--dsw-alias-state-warn-primary); }
  &[data-look='ready'] { --accent: var(--dsw-alias-state-success-primary); }
  &[data-look='trouble'] { --accent: var(--dsw-alias-state-error-primary); }
  &[data-look='off'] { --accent: var(--dsw-alias-label-caption); }

  & [data-part='controls'] {
    display: inline-flex;
    box-sizing: border-box;
    height: 28px;
    overflow: hidden;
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
  & button:focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: -3px; border-radius: 14px; }
  & button:disabled { color: var(--dsw-alias-label-tertiary); cursor: default; }
  & [data-part='show'] { display: grid; align-content: center; gap: 1px; padding-left: 12px; }
  & [data-part='compact'] { border-left: 1px solid var(--dsw-alias-border-l2); }

  & [data-part='bar'] { height: 3px; overflow: hidden; border-radius: 2px; background: var(--dsw-alias-border-l2); }
  & [data-part='bar'] > span { display: block; height: 100%; border-radius: 2px; background: var(--accent); }

  & [data-part='status'] { display: inline-flex; align-items: center; gap: 5px; color: var(--dsw-alias-label-tertiary); }
  & [data-part='status']::before { content: ''; width: 6px; height: 6px; border-radius: 50%; background: var(--accent); }

  & [data-part='notice']:not(:empty) {
    position: absolute;
    bottom: calc(100% + 6px);
    left: 0;
    z-index: 10;
    width: max-content;
    max-width: min(380px, 60cqw);
    padding: 6px 10px;
    border-radius: 8px;
    background: var(--dsw-alias-toast-bg);
    color: var(--dsw-alias-toast-label);
    white-space: normal;
    overflow-wrap: anywhere;
    pointer-events: none;
  }
  & [data-part='notice']:empty { position: absolute; }
  & [data-part='notice'][data-failed='true'] { box-shadow: inset 3px 0 var(--dsw-alias-state-error-primary); }

  @container (width < 640px) {
    & [data-part='status'] > span { display: none; }
  }
  @media (prefers-reduced-motion: no-preference) {
    &[data-look='compacting'] [data-part='bar'] > span,
    &[data-look='preparing'] [data-part='status']::before { animation: compact-tray-pulse 0.8s infinite alternate; }
  }
}
@keyframes compact-tray-pulse { to { opacity: 0.3; } }
`,
  }),
})

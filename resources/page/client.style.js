// The pill's looks. The colours are DSH's own variables, so it follows the theme.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.style.js',
  factory: () => ({
    style: `
.compact-tray-pill {
  --accent: var(--dsw-alias-state-business-primary);
  --heading-width: 146px;
  --button-width: 70px;
  display: inline-flex;
  flex: none;
  color: var(--dsw-alias-label-secondary);
  font-size: 12px;
  line-height: 16px;

  &:lang(zh) { --heading-width: 116px; --button-width: 48px; }
  &[data-empty='true'] { visibility: hidden; }
  &[data-look='near'] { --accent: var(--dsw-alias-state-warn-primary); }
  &[data-look='ready'] { --accent: var(--dsw-alias-state-success-primary); }
  &[data-look='trouble'] { --accent: var(--dsw-alias-state-error-primary); }
  &[data-look='off'] { --accent: var(--dsw-alias-label-caption); }

  :where(&) button {
    box-sizing: border-box;
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    font-weight: 500;
    cursor: pointer;
    touch-action: manipulation;
  }
  & :is(button, input, textarea):focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: -1px; }
  & button[aria-disabled='true'] { opacity: 0.5; cursor: default; }

  & [data-part='controls'] {
    position: relative;
    display: inline-flex;
    box-sizing: border-box;
    height: 28px;
    border: 1px solid var(--dsw-alias-border-l2);
    border-radius: 14px;
    white-space: nowrap;

    @media (hover: hover) {
      & [aria-disabled='false']:hover { background: var(--dsw-alias-interactive-bg-hover); }
    }
  }
  & [data-part='open'] {
    display: grid;
    align-content: center;
    gap: 1px;
    width: var(--heading-width);
    padding: 0 10px 0 12px;
    border-radius: 13px 0 0 13px;
  }
  & [data-part='heading'] { overflow: hidden; text-overflow: ellipsis; }
  & [data-part='value'] { display: none; }
  & [data-part='compact'] {
    width: var(--button-width);
    border-left: 1px solid var(--dsw-alias-border-l2);
    border-radius: 0 13px 13px 0;
  }
  & [data-part='bar'] { display: block; height: 3px; overflow: hidden; border-radius: 2px; background: var(--dsw-alias-border-l2); }
  & [data-part='bar'] > span { display: block; height: 100%; border-radius: 2px; background: var(--accent); }

  /* It is above the pill, where it takes no room in DSH's row of controls. */
  & [data-part='status'] {
    position: absolute;
    bottom: calc(100% + 1px);
    left: 12px;
    display: flex;
    align-items: center;
    gap: 4px;
    font-size: 11px;
    line-height: 13px;
    pointer-events: none;
  }
  & [aria-expanded='true'] ~ [data-part='status'] { opacity: 0; }
  & [data-part='status']:not(:empty)::before { content: ''; width: 6px; height: 6px; border-radius: 50%; background: var(--accent); }

  /* These widths are those of DSH's row of controls. The panel has all that a narrow pill leaves out. */
  @container (width < 560px) {
    & [data-part='open'] { width: 58px; padding: 0 8px; }
    & [data-part='heading'] { display: none; }
    & [data-part='value'] { display: block; }
    & [data-part='status'] { left: 50%; translate: -50%; }
  }
  @container (width < 340px) {
    & [data-part='open'] { width: 38px; padding: 0 2px; border-radius: 13px; font-size: 11px; }
    & [data-part='open'] > [data-part='bar'] { margin: 0 5px; }
    & [data-part='compact'] { display: none; }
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

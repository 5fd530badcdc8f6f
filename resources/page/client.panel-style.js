// The panel's looks, which follow those of DSH's own menus.
window.__ModuleLoader__.load({
  id: 'dsh-compact-tray-pill',
  chunk: 'client.panel-style.js',
  factory: () => ({
    panelStyle: `
.compact-tray-pill [data-part='panel'] {
  --blue: var(--dsw-alias-state-business-primary);
  --line: var(--dsw-alias-border-l2);
  --control-height: 28px;
  --dsw-elevation-stroke-color: var(--dsw-alias-border-l1);
  position: fixed;
  inset: auto;
  box-sizing: border-box;
  width: min(344px, 100vw - 16px);
  max-height: calc(100dvh - 16px);
  margin: 0;
  padding: 8px 14px 14px;
  overflow: hidden auto;
  overscroll-behavior: contain;
  border: 0;
  border-radius: var(--dsw-radius-lg);
  outline: 0;
  background: var(--dsw-alias-bg-layer-2);
  box-shadow: var(--dsw-elevation-prominent);
  color: var(--dsw-alias-label-secondary);
  line-height: 18px;
  overflow-wrap: anywhere;
  user-select: text;
  cursor: auto;

  & :is(h2, p, dl, dd) { margin: 0; }
  & > * + * { margin-top: 10px; }

  & header { display: flex; align-items: center; gap: 4px; margin-bottom: -4px; }
  & h2 { flex: 1; color: var(--dsw-alias-label-primary); font-size: 14px; font-weight: 500; }
  & button { min-height: var(--control-height); border-radius: var(--dsw-radius-sm); }
  & [data-part='show'] { padding: 0 6px; color: var(--blue); }
  & [data-part='close'] { width: var(--control-height); margin-right: -8px; }
  & [data-part='close']::before {
    --stroke: linear-gradient(currentColor 0 0) center;
    content: '';
    display: block;
    height: 13px;
    background: var(--stroke) / 13px 1px no-repeat, var(--stroke) / 1px 13px no-repeat;
    rotate: 45deg;
  }

  & > [data-part='figures'] { display: flex; justify-content: space-between; margin-top: 10px; }
  & [data-part='figures'] > :nth-child(2) { text-align: center; }
  & [data-part='figures'] > :last-child { text-align: right; }
  & dt { color: var(--dsw-alias-label-tertiary); }
  & dd { color: var(--dsw-alias-label-primary); font-size: 14px; font-weight: 500; font-variant-numeric: tabular-nums; }
  & > [data-part='bar'] { height: 4px; margin-top: 6px; }

  & [data-tone] {
    --tone: var(--dsw-alias-label-tertiary);
    padding: 6px 10px;
    border-radius: var(--dsw-radius-sm);
    background: color-mix(in srgb, var(--tone) 12%, transparent);
    color: var(--dsw-alias-label-primary);
  }
  & [data-tone='warning'] { --tone: var(--dsw-alias-state-warn-primary); }
  & [data-tone='error'] { --tone: var(--dsw-alias-state-error-primary); }
  & [data-part='hint']:not([data-tone]) { padding: 6px 0; }
  & > [data-part='scopes'] { margin-top: 6px; }
  & small { display: block; color: var(--dsw-alias-label-secondary); font-size: 11px; line-height: 16px; }
  & :is([data-part='note'], [data-part='hint']) button {
    margin: 6px 8px 3px 0;
    padding: 0 10px;
    border: 1px solid var(--dsw-alias-border-l3);
    background: var(--dsw-alias-bg-layer-2);
    color: var(--dsw-alias-label-primary);
  }

  & [data-part='scopes'] {
    display: flex;
    padding: 2px;
    border-radius: var(--dsw-radius-sm);
    background: var(--dsw-alias-interactive-bg-hover);
  }
  & [data-part='scopes'] label {
    position: relative;
    flex: auto;
    border-radius: calc(var(--dsw-radius-sm) - 2px);
    line-height: calc(var(--control-height) - 2px);
    text-align: center;
    white-space: nowrap;
    cursor: pointer;
  }
  & label input { position: absolute; opacity: 0; pointer-events: none; }
  & label:has(:checked) {
    background: var(--dsw-alias-button-elevated-fill);
    box-shadow: 0 0 0 1px var(--line);
    color: var(--dsw-alias-label-primary);
  }
  & label:has(input:focus-visible) { outline: 2px solid var(--blue); }

  & > [data-part='slider-row'] { display: flex; align-items: center; gap: 12px; margin-top: 6px; }
  & [data-part='switch'] { position: relative; flex: none; width: 36px; }
  & [data-part='switch']::before,
  & [data-part='switch']::after { content: ''; position: absolute; top: 50%; translate: 0 -50%; border-radius: 10px; corner-shape: round; }
  & [data-part='switch']::before { left: 0; width: 36px; height: 20px; background: var(--dsw-alias-border-l4); }
  & [data-part='switch']::after { left: 2px; width: 16px; height: 16px; background: #fff; }
  & [data-part='switch'][aria-checked='true']::before { background: var(--blue); }
  & [data-part='switch'][aria-checked='true']::after { left: 18px; }
  & [data-part='switch']:focus-visible { outline-offset: 1px; }

  /* A finger that moves up or down scrolls the panel, and leaves the slider as it is. */
  & [data-part='slider'] {
    --done: calc(8px + var(--share) * (100% - 16px));
    flex: 1;
    min-width: 0;
    height: var(--control-height);
    margin: 0;
    appearance: none;
    border-radius: var(--dsw-radius-sm);
    background: linear-gradient(90deg, var(--blue) var(--done), var(--line) var(--done)) center / 100% 4px no-repeat;
    touch-action: pan-y;
    cursor: pointer;

    &::-webkit-slider-thumb { appearance: none; width: 16px; height: 16px; border-radius: 50%; corner-shape: round; background: var(--blue); }
    &::-moz-range-thumb { width: 16px; height: 16px; border: 0; border-radius: 50%; background: var(--blue); }
  }
  & [data-in-force='false'] :is([data-part='slider'], [aria-pressed]) { --blue: var(--dsw-alias-label-tertiary); }
  & [data-part='setting'] { width: 34px; margin-left: -6px; color: var(--dsw-alias-label-primary); text-align: right; white-space: nowrap; }

  & > [data-part='presets'] { display: flex; gap: 4px; margin-top: 6px; }
  & [data-part='presets'] button { flex: 1; border: 1px solid var(--line); font-weight: 400; white-space: nowrap; }
  & [data-part='presets'] [data-limited='true'] { border-style: dashed; border-color: var(--dsw-alias-border-l4); }
  & [data-part='presets'] [data-warns='true'] { color: var(--dsw-alias-state-warn-label); }
  & [data-part='presets'] [aria-pressed='true'] {
    border-color: var(--blue);
    background: color-mix(in srgb, var(--blue) 10%, transparent);
    color: var(--blue);
  }

  & > [data-part='result'] { margin-top: 12px; padding-top: 10px; border-top: 1px solid var(--line); }
  & > [data-part='compact-row'] { display: flex; justify-content: flex-end; gap: 8px; margin-top: 8px; }
  & :where([data-part='focus'], textarea) {
    box-sizing: border-box;
    flex: 1;
    min-width: 0;
    padding: 0 8px;
    border: 1px solid var(--line);
    border-radius: var(--dsw-radius-sm);
    background: none;
    color: var(--dsw-alias-label-primary);
    font: inherit;

    &::placeholder { color: var(--dsw-alias-label-tertiary); font-size: 12px; }
  }
  & [data-primary] {
    min-width: 80px;
    padding: 0 12px;
    border: 1px solid var(--dsw-alias-border-l3);
    color: var(--dsw-alias-label-primary);
    white-space: nowrap;
  }
  & [data-primary='true'] {
    border-color: transparent;
    background: var(--dsw-alias-button-primary-fill);
    color: var(--dsw-alias-label-primary-foreground);
  }

  @media (hover: hover) {
    & :is(header, nav, li, [data-part='presets']) button:hover { background: var(--dsw-alias-interactive-bg-hover); }
  }
  @media (pointer: coarse) {
    & { --control-height: 36px; }
    /* An iPhone zooms in on a field with smaller text. */
    & :is([data-part='focus'], textarea) { font-size: 16px; }
  }
}
`,
  }),
})

// Words for the panel's threshold controls. The bridge says what each choice would do.
import { firingValueOf, fullCount, settingOf, shortCount } from './words.mjs'

const LOWEST_PERCENT = 20
const HIGHEST_PERCENT = 80
/** @type {Record<string, string>} */
const SCOPE_NAMES = {
  session: 'page_pill.scope.session',
  model: 'page_pill.scope.model',
  project: 'page_pill.scope.project',
  global: 'page_pill.scope.global',
}
/** By the status of the bridge's answer. @type {Record<string, string>} */
const REFUSALS = {
  broken: 'page_pill.refused.broken',
  locked: 'page_pill.refused.locked',
  read_only: 'page_pill.refused.read_only',
  unwritable: 'page_pill.refused.unwritable',
}

/** @param {Translate} t @param {PillScope} row */
const clearOf = (t, { scope, owner }) => ({ label: t('page_pill.clear'), change: { scope, owner, change: 'default' } })

/** @param {Translate} t @param {PillReport} report @param {PillScope} chosen @returns {PillControls['hint']} */
function hintOf(t, report, chosen) {
  const ruling = report.threshold_scopes?.find((row) => row.is_set)
  if (ruling && !chosen.reaches) {
    const value = ruling.enabled ? settingOf(ruling) || t('title.bare') : t('page_pill.off')
    const text = t('page_pill.shielded', { scope: t(SCOPE_NAMES[ruling.scope]), value })
    // A threshold that comes from a parent session or a fork's source is cleared there.
    const isOwn = ruling.scope !== 'session' || ruling.owner === report.id
    return { text, clear: isOwn ? clearOf(t, ruling) : undefined }
  }
  const owner = chosen.scope === 'model' || chosen.scope === 'project' ? chosen.owner : null
  const applies = owner
    ? t('page_pill.applies.owner', { owner })
    : t(chosen.scope === 'global' ? 'page_pill.applies.global' : 'page_pill.applies.session')
  const clear = chosen.is_set && chosen.scope !== 'global' ? clearOf(t, chosen) : undefined
  if (report.limited_by !== 'window' || !report.trigger_tokens) return { text: applies, clear }
  const limit = t('page_pill.limited', { value: firingValueOf(report) })
  return { text: owner ? t('page_pill.hint.both', { first: applies, second: limit }) : limit, clear }
}

/** One line for each place of the slider. @param {Translate} t @param {PillReport} report */
function stopsOf(t, { choices }) {
  return choices?.percent.triggers.map((tokens, index) => {
    const warns = LOWEST_PERCENT + index <= (choices.percent.compacts_up_to ?? 0)
    return { warns, text: t(warns ? 'page_pill.stop.compacts' : 'page_pill.stop', { trigger: fullCount(tokens) }) }
  })
}

/** @param {Reader} reader @param {PillReport} report @returns {PillControls | undefined} */
export function controlsOf({ t, scope, isPanelOpen }, report) {
  const rows = report.threshold_scopes
  if (!rows?.length) return undefined
  const rowOf = (/** @type {unknown} */ kind) => rows.find((row) => row.scope === kind)
  const chosen = rowOf(scope) ?? rowOf(rows.find((row) => row.is_set)?.scope) ?? rows[rows.length - 1]
  const share = chosen.tokens && report.window_tokens ? Math.round((100 * chosen.tokens) / report.window_tokens) : null
  const percent = chosen.percent ?? (chosen.reaches ? report.trigger_percent : null) ?? share ?? HIGHEST_PERCENT
  const presets = (report.presets ?? []).map((preset) => {
    const limited = preset.limited_by === 'window'
    const warns = chosen.reaches && preset.compacts
    const hint = limited
      ? t('page_pill.limited', { value: `${preset.trigger_percent}%` })
      : t(warns ? 'page_pill.stop.compacts' : 'page_pill.stop', { trigger: fullCount(preset.trigger_tokens) })
    return { percent: preset.percent, chosen: chosen.percent === preset.percent, limited, warns, hint }
  })
  return {
    scope: chosen.scope,
    scopes: Object.keys(SCOPE_NAMES).flatMap((kind) => {
      const row = rowOf(kind)
      return row ? { kind, owner: row.owner, label: t(SCOPE_NAMES[kind]) } : []
    }),
    names: { scope: t('page_pill.scope'), switch: t('title.bare'), slider: t('page_pill.slider') },
    enabled: chosen.enabled,
    value: settingOf(chosen) || t('page_pill.dsh_own'),
    slider: { min: LOWEST_PERCENT, max: HIGHEST_PERCENT, percent },
    stops: isPanelOpen && chosen.reaches ? stopsOf(t, report) : undefined,
    presets,
    hint: hintOf(t, report, chosen),
  }
}

/**
 * Asked before a change that compacts this session.
 * @param {Translate} t
 * @param {PillReport | undefined} report
 * @param {{trigger_tokens: number}} effect the bridge's preview
 */
export function questionOf(t, report, effect) {
  const sizes = { used: shortCount(report?.used_tokens), trigger: shortCount(effect.trigger_tokens) }
  return {
    text: t(report?.state === 'idle' ? 'page_pill.warning.now' : 'page_pill.warning.next_step', sizes),
    yes: t('page_pill.warning.yes'),
    no: t('page_pill.warning.no'),
  }
}

/** Why a change was not made. @param {Translate} t @param {any} reply the bridge's, or null if it gave none */
export function refusalOf(t, reply) {
  if (!reply) return t('page_pill.no_bridge')
  if (reply.code === 'no_route') return t('page_pill.older_bridge')
  return t(REFUSALS[reply.status] ?? 'page_pill.refused', { cause: reply.error })
}

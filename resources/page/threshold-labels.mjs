// Words for the panel's threshold controls. The bridge says what each choice would do.
import { fullCount, settingOf, shortCount } from './words.mjs'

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

/** Where a change would apply, or what keeps it from this session. @param {Translate} t @param {PillReport} report @param {PillScope} chosen @returns {PillControls['hint']} */
function hintOf(t, report, chosen) {
  const ruling = report.threshold_scopes?.find((row) => row.is_set)
  const value = ruling?.enabled ? settingOf(ruling) || t('title.bare') : t('page_pill.off')
  // A threshold that comes from a parent session or a fork's source is cleared there.
  const isInherited = ruling?.scope === 'session' && ruling.owner !== report.id
  if (ruling && !chosen.reaches) {
    const scope = t(isInherited ? 'page_pill.scope.source' : SCOPE_NAMES[ruling.scope])
    return { text: t('page_pill.shielded', { scope, value }), clear: isInherited ? undefined : clearOf(t, ruling) }
  }
  const owner = chosen.scope === 'model' || chosen.scope === 'project' ? chosen.owner : null
  const here = chosen.scope === 'global' ? 'page_pill.applies.global' : 'page_pill.applies.session'
  const applies = t(isInherited ? 'page_pill.applies.source' : owner ? 'page_pill.applies.owner' : here, { owner })
  const clear = chosen.is_set && chosen.scope !== 'global' ? clearOf(t, chosen) : undefined
  const isLimited = report.limited_by === 'window' && report.trigger_tokens
  const second = isLimited
    ? t('page_pill.limited', { value: `${report.trigger_percent}%` })
    : chosen.tokens && t('page_pill.in_tokens', { value: settingOf(chosen) })
  return { text: second ? t('page_pill.hint.both', { first: applies, second }) : applies, clear }
}

/** The percent of the window at which this scope's threshold fires, or would if it ruled and were on. @param {PillReport} report @param {PillScope} chosen */
function firingPercentOf({ trigger_percent, window_tokens, presets }, { reaches, percent, tokens }) {
  if (reaches && trigger_percent != null) return trigger_percent
  const wanted = tokens && window_tokens ? Math.round((100 * tokens) / window_tokens) : percent
  const ceiling = presets?.find((preset) => preset.limited_by === 'window')?.trigger_percent ?? 100
  return Math.min(wanted ?? HIGHEST_PERCENT, ceiling)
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
  const percent = firingPercentOf(report, chosen)
  const presets = (report.presets ?? []).map((preset) => {
    const limited = preset.limited_by === 'window'
    const warns = chosen.reaches && preset.compacts
    const hint = limited
      ? t('page_pill.limited', { value: `${preset.trigger_percent}%` })
      : t(warns ? 'page_pill.stop.compacts' : 'page_pill.stop', { trigger: fullCount(preset.trigger_tokens) })
    return { percent: preset.percent, chosen: chosen.enabled && percent === preset.percent, limited, warns, hint }
  })
  return {
    scope: chosen.scope,
    scopes: Object.keys(SCOPE_NAMES).flatMap((kind) => {
      const row = rowOf(kind)
      return row ? { kind, owner: row.owner, label: t(SCOPE_NAMES[kind]) } : []
    }),
    names: { scope: t('page_pill.scope'), switch: t('title.bare'), slider: t('page_pill.slider') },
    enabled: chosen.enabled,
    reaches: chosen.reaches,
    slider: { min: LOWEST_PERCENT, max: HIGHEST_PERCENT, percent },
    stops: isPanelOpen && chosen.reaches ? stopsOf(t, report) : undefined,
    presets,
    hint: hintOf(t, report, chosen),
  }
}

/**
 * Asked before a change that compacts this session.
 * @param {Translate} t
 * @param {PillReport | null} report
 * @param {{trigger_tokens: number}} effect the bridge's preview
 */
export function questionOf(t, report, effect) {
  const used = `${report?.estimated ? '≈' : ''}${shortCount(report?.used_tokens)}`
  const sizes = { used, trigger: shortCount(effect.trigger_tokens) }
  return {
    text: t(report?.state === 'idle' ? 'page_pill.warning.now' : 'page_pill.warning.next_step', sizes),
    yes: t('page_pill.warning.yes'),
    no: t('page_pill.warning.no'),
  }
}

/** Why a change was not made. @param {Translate} t @param {any} reply the bridge's */
export function refusalOf(t, reply) {
  return t(REFUSALS[reply.status] ?? 'page_pill.refused', { cause: reply.error })
}

// The bridge's report, put into words for the pill and its panel. Every number is the bridge's own.
import { buttonsOf, hasFailed, notesOf, resultOf, sizesOf } from './compaction-labels.mjs'
import { controlsOf } from './threshold-labels.mjs'
import { firingValueOf, fullCount } from './words.mjs'

/** The share of the trigger from which the tray's icon is amber too. */
const NEAR_SHARE = 0.9

/** `value` stands for the heading where there is little room. @param {Translate} t @param {PillReport} [report] */
export function headingOf(t, report) {
  if (report?.threshold?.enabled === false) return { heading: t('title.off'), value: t('page_pill.off') }
  const value = report && firingValueOf(report)
  return value ? { heading: t('title.on', { value }), value } : { heading: t('title.bare'), value: '—' }
}

/**
 * @param {Translate} t
 * @param {PillReport} report
 * @param {number} fill
 * @param {PillNotice | null} notice
 * @returns {[look: string, status: string]}
 */
function stateOf(t, report, fill, notice) {
  if (report.message_waiting) return ['compacting', t('page_pill.status.message_waiting')]
  if (report.state === 'compacting') return ['compacting', t('page_pill.status.compacting')]
  const resting = report.blocked_by === 'off' ? 'off' : fill >= NEAR_SHARE && !report.just_compacted ? 'near' : 'normal'
  if (report.queued) return [resting, t('page_pill.status.queued')]
  if (notice?.failed) return ['trouble', t(notice.status)]
  if (report.breaker && !report.blocked_by) return ['trouble', t('page_pill.status.paused')]
  if (hasFailed(report)) return ['trouble', t('page_pill.status.failed')]
  if (report.last?.ok && report.just_compacted) return [resting, t('page_pill.status.done', sizesOf(report.last))]
  if (notice) return [resting, t(notice.status)]
  if (report.blocked_by && resting !== 'off') return ['trouble', t('page_pill.status.blocked')]
  if (report.ahead === 'preparing') return ['preparing', t('page_pill.status.preparing')]
  if (report.ahead === 'ready') return ['ready', t('page_pill.status.ready')]
  return [resting, '']
}

/** @param {Translate} t @param {PillReport} report */
function figuresOf(t, { used_tokens, estimated, trigger_tokens, window_tokens }) {
  return [
    { label: t('usage.used'), value: `${estimated && used_tokens != null ? '≈' : ''}${fullCount(used_tokens)}` },
    { label: t('usage.trigger'), value: fullCount(trigger_tokens) },
    { label: t('usage.window'), value: fullCount(window_tokens) },
  ]
}

/** The page keeps these for the times when it cannot ask. @param {Translate} t @returns {PillView['words']} */
const wordsOf = (t) => ({
  title: t('title.bare'),
  compact: t('page_pill.button'),
  close: t('page_pill.close'),
  offline: { status: t('page_pill.status.offline'), text: t('page_pill.offline') },
  lost: { status: t('page_pill.status.lost'), text: t('page_pill.lost') },
  interrupted: { status: t('page_pill.status.interrupted'), text: t('page_pill.interrupted') },
})

/** For a session that the bridge says nothing about. @param {Translate} t @param {boolean} hasBridge @returns {PillView} */
export function emptyView(t, hasBridge) {
  return {
    ...headingOf(t),
    words: wordsOf(t),
    look: 'off',
    status: hasBridge ? '' : t('page_pill.status.disconnected'),
    notes: [{ tone: 'plain', text: t(hasBridge ? 'page_pill.not_open' : 'page_pill.no_bridge') }],
  }
}

/** @param {Reader} reader @param {PillReport} report @param {PillNotice | null} notice @returns {PillView} */
export function viewOf(reader, report, notice) {
  const { t } = reader
  const limit = report.trigger_tokens ?? report.window_tokens
  const fill = limit ? Math.min((report.used_tokens ?? 0) / limit, 1) : 0
  const [look, status] = stateOf(t, report, fill, notice)
  return {
    ...headingOf(t, report),
    words: wordsOf(t),
    look,
    status,
    notes: notesOf(reader, report, notice),
    fill,
    figures: figuresOf(t, report),
    busy: report.state === 'compacting' || Boolean(report.queued),
    compactedAt: report.last?.ok ? report.last.at : undefined,
    result: resultOf(reader, report),
    buttons: buttonsOf(t, report),
    controls: controlsOf(reader, report),
  }
}

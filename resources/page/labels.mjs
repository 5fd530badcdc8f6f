// The bridge's report, put into words for the pill and its panel. Every number, and the choice of state, is the bridge's.
import { buttonsOf, notesOf, resultOf, sizesOf } from './compaction-labels.mjs'
import { isRefused, pageOf, refusedNote, rowsOf } from './page-labels.mjs'
import { controlsOf } from './threshold-labels.mjs'
import { fullCount } from './words.mjs'

/** By the report's condition. The others need no words. @type {Record<string, [look: string, status: string]>} */
const STATES = {
  compacting: ['compacting', 'page_pill.status.compacting'],
  failed: ['trouble', 'page_pill.status.failed'],
  blocked: ['trouble', 'page_pill.status.blocked'],
  paused: ['trouble', 'page_pill.status.paused'],
  ready: ['ready', 'page_pill.status.ready'],
  preparing: ['preparing', 'page_pill.status.preparing'],
}

/** `value` stands for the heading where there is little room. @param {Translate} t @param {PillReport} [report] */
function headingOf(t, report) {
  if (report?.threshold?.enabled === false) return { heading: t('title.off'), value: t('page_pill.off') }
  if (report?.trigger_percent == null) return { heading: t('title.bare'), value: '—' }
  const value = `${report.trigger_percent}%`
  return { heading: t('title.on', { value }), value }
}

/** What a press has set going, or has just brought about, comes before the session's condition. @param {Translate} t @param {PillStanding} standing */
function stateOf(t, { report, notice }) {
  const { condition, last, handoff } = report
  const resting = report.blocked_by === 'off' ? 'off' : report.near ? 'near' : 'normal'
  const [look, status] = STATES[condition] ?? [resting, '']
  if (report.message_waiting) return { look, status: t('page_pill.status.message_waiting') }
  if (condition === 'compacting') return { look, status: t(status) }
  if (report.queued) return { look: resting, status: t('page_pill.status.queued') }
  if (handoff && handoff.state !== 'done') return { look: 'preparing', status: t('page_pill.status.handing_off') }
  if (notice?.failed) return { look: 'trouble', status: t(notice.status) }
  if (isRefused(report)) return { look: 'trouble', status: t('page_pill.status.refused') }
  if (condition === 'failed' || condition === 'paused') return { look, status: t(status) }
  if (handoff) return { look: resting, status: t('page_pill.status.handed_off') }
  if (last?.ok && report.just_compacted) return { look: resting, status: t('page_pill.status.done', sizesOf(last)) }
  return notice ? { look: resting, status: t(notice.status) } : { look, status: t(status) }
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
  back: t('page_pill.back'),
  unsaved: t('page_pill.notes.unsaved'),
  offline: { status: t('page_pill.status.offline'), text: t('page_pill.offline') },
  signedOut: { status: t('page_pill.status.signed_out'), text: t('page_pill.signed_out') },
  lost: { status: t('page_pill.status.lost'), text: t('page_pill.lost') },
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

/** @param {Reader} reader @param {PillStanding} standing @returns {PillView} */
export function viewOf(reader, standing) {
  const { t } = reader
  const { report, notice, moment, awaited, usedTickets } = standing
  const limit = report.trigger_tokens ?? report.window_tokens
  const page = pageOf(reader, standing)
  /** @type {(PillNote | null)[]} */
  const notes = [notice && { tone: notice.failed ? 'error' : 'plain', text: notice.words(t) }]
  if (!page) notes.push(refusedNote(t, report), ...notesOf(t, report))
  return {
    ...headingOf(t, report),
    ...stateOf(t, standing),
    words: wordsOf(t),
    notes: notes.flatMap((note) => note ?? []),
    fill: limit ? Math.min((report.used_tokens ?? 0) / limit, 1) : 0,
    figures: figuresOf(t, report),
    result: resultOf(reader, report),
    buttons: buttonsOf(t, report),
    controls: controlsOf(reader, report),
    rows: rowsOf(t, standing),
    appLink: standing.hasApp ? t('page_pill.open_app') : undefined,
    page,
    moment,
    awaited,
    usedTickets,
  }
}

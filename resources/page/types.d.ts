// Shapes shared by the pill's modules. Only the type checker reads this file.

/** What the bridge offers to other plugins in its process. A call never rejects: a refusal is `{code, error}`. */
type PillBridge = {
  id: string
  hasApp: () => boolean
  report: (sessionId: string) => Promise<PillReport | null>
  call: (method: string, path: string, body?: object) => Promise<any>
}

type PillThreshold = { enabled: boolean; percent: number | null; tokens: number | null }
type PillScope = PillThreshold & { scope: string; owner: string | null; is_set: boolean; reaches: boolean }
type PillFailure = { kind: string; text?: string | null }
type PillRecord = {
  at: string
  ok: boolean
  method: string
  before_tokens: number | null
  after_tokens: number | null
  estimated?: boolean
  error: string | null
}

/** What the pill reads of a session's report. The optional parts are missing after a fault in the bridge. */
type PillReport = {
  id: string
  parent_id: string | null
  state: string
  condition: string
  near: boolean
  failure: PillFailure | null
  summary_failure: PillFailure | null
  queued: boolean
  started: boolean
  turns: number
  seq: number
  compacting_since: number | null
  compacting_cause: string | null
  message_waiting: boolean
  short_read: { model: string; tokens: number } | null
  last: PillRecord | null
  compacted_seq: number | null
  just_compacted: boolean
  blocked_by: string | null
  used_tokens: number | null
  estimated: boolean
  policy_invalid: boolean
  refused_turns: number
  put_away_waiting?: number[]
  handoff: { state: string; session_id: string; title: string; summary_error: string | null } | null
  fixed_part?: { tokens: number; groups: { kind: string; name: string | null; tokens: number }[] } | null
  model?: string
  driven?: boolean
  trigger_tokens?: number | null
  trigger_percent?: number | null
  limited_by?: string | null
  trigger_if_fitted?: number | null
  window_tokens?: number | null
  reserve_tokens?: number | null
  threshold?: PillThreshold
  threshold_scopes?: PillScope[]
  presets?: { percent: number; trigger_tokens: number; trigger_percent: number; limited_by: string; compacts: boolean }[]
  choices?: { percent: { triggers: number[]; compacts_up_to: number | null } } | null
}

type PillItem = { id: number; label: string; tokens: number; waiting: boolean }
/** With `error`, it has nothing else. */
type PillContext = {
  error?: string
  items: PillItem[]
  waiting: PillItem[]
  waiting_freed_tokens: number
  waiting_uncached_tokens: number
  put_away_blocked: string | null
}

/** The bridge under which a tab saw a compaction begin, and the seq of the checkpoint that the session had then. */
type PillAwaited = { bridge: string; seq: number | null }

/** All that is known of a session at one request. */
type PillStanding = {
  report: PillReport
  moment: string
  notice: PillNotice | null
  awaited: PillAwaited | null | undefined
  usedTickets: Record<string, unknown>
  hasApp: boolean
  notes: { text?: string; has_project_notes?: boolean; in_force?: boolean }
  context: PillContext | null
}

/** By language, then by key. The installer copies them from the locale files. */
type PillSentences = Record<string, Record<string, string>>
type Translate = (key: string, values?: Record<string, unknown>) => string

/** The tab that asks. Each has its own language, choice of scope and page of the panel. */
type Reader = {
  t: Translate
  now: number
  scope?: unknown
  isPanelOpen: boolean
  page?: unknown
  awaited?: PillAwaited | null
}

/** It is put into words only when a tab asks. `status` is the key of its short form. */
type PillNotice = { status: string; words: (t: Translate) => string; failed: boolean }

/** A button. The page sends `press` as it is. */
type PillOffer = { part: string; label: string; hint?: string; press: { action: string; [detail: string]: unknown } }
type PillNote = { tone: 'plain' | 'warning' | 'error'; text: string; offer?: PillOffer }

type PillChange = { scope: string; owner?: string | null; change: unknown }

type PillControls = {
  scope: string
  scopes: { kind: string; owner: string | null; label: string }[]
  names: { scope: string; switch: string; slider: string }
  enabled: boolean
  /** Whether this scope's threshold is the one that the session follows, or would be once it is set. */
  reaches: boolean
  slider: { min: number; max: number; percent: number }
  stops?: { text: string; warns: boolean }[]
  presets: { percent: number; chosen: boolean; limited: boolean; warns: boolean; hint: string }[]
  hint: { text: string; clear?: { label: string; change: PillChange } }
}

type PillRow = { page: string; label: string; detail: string }
type PillResultsPage = {
  name: 'results'
  title: string
  hint: string
  items: { id: number; label: string; size: string; waiting: boolean; offer?: PillOffer }[]
}
type PillNotesPage = { name: 'notes' } & Record<
  'title' | 'hint' | 'text' | 'placeholder' | 'save' | 'saved' | 'discard',
  string
>
type PillHandoffPage = {
  name: 'handoff'
  title: string
  hint: string
  warning?: string
  goal?: { label: string; placeholder: string }
  button: { action: string; label: string; enabled: boolean }
  sessionId?: string
}
type PillPage = PillResultsPage | PillNotesPage | PillHandoffPage

/** The answer to a change of the threshold or the notes. `draft` takes the place of the notes that were typed. */
type PillReply = {
  question?: { text: string; yes: string; no: string }
  refusal?: string
  isSaved?: boolean
  draft?: { text: string; was: string }
  isInvalid?: boolean
}
type PillAction = (
  session: import('./open-session.mjs').OpenSession,
  t: Translate,
  body: any,
) => Promise<PillReply | undefined> | undefined

/** What only the page can know: that DSH does not answer, that it wants a new sign-in, or that a press got no answer. */
type PillMishap = 'offline' | 'signedOut' | 'lost'

/** All that the page draws. The optional parts need a report. */
type PillView = {
  heading: string
  value: string
  look: string
  status: string
  notes: PillNote[]
  words: Record<'title' | 'compact' | 'close' | 'back' | 'unsaved', string> &
    Record<PillMishap, { status: string; text: string }>
  fill?: number
  figures?: { label: string; value: string }[]
  result?: string
  buttons?: { focus?: string; action: string; enabled: boolean; short: string; label: string; hint: string }
  controls?: PillControls
  rows?: PillRow[]
  page?: PillPage
  appLink?: string
  /** It changes with each turn and each compaction, and when policy.json is damaged or repaired. */
  moment?: string
  awaited?: PillAwaited | null
  usedTickets?: Record<string, unknown>
  reply?: PillReply
}

/** The browser's globals. The DOM's own types would clash with Node's in the other half. */
declare const window: any
declare const document: any

// Shapes shared by the pill's modules. Only the type checker reads this file.

type PillThreshold = { enabled: boolean; percent: number | null; tokens: number | null }
type PillScope = PillThreshold & { scope: string; owner: string | null; is_set: boolean; reaches: boolean }
type PillRecord = {
  at: string
  ok: boolean
  method?: string
  before_tokens: number | null
  after_tokens: number | null
  error: string | null
  error_text?: string | null
}

/** What the pill reads of a session's report. An older bridge leaves some of it out. */
type PillReport = {
  id: string
  model?: string
  state: string
  queued?: boolean
  started?: boolean
  turns?: number
  compacting_since?: number | null
  compacting_cause?: string | null
  message_waiting?: boolean
  short_read?: ShortRead | null
  ahead?: string | null
  last?: PillRecord | null
  compacted_seq?: number
  just_compacted?: boolean
  breaker?: { reason: string; error: string | null; retry_at: number } | null
  blocked_by?: string | null
  used_tokens?: number | null
  estimated?: boolean
  trigger_tokens?: number | null
  trigger_percent?: number | null
  limited_by?: string | null
  trigger_if_fitted?: number | null
  policy_invalid?: boolean
  window_tokens?: number | null
  reserve_tokens?: number | null
  threshold?: PillThreshold
  threshold_scopes?: PillScope[]
  presets?: { percent: number; trigger_tokens: number; trigger_percent: number; limited_by: string; compacts: boolean }[]
  choices?: { percent: { triggers: number[]; compacts_up_to: number | null } } | null
}

/** By language, then by key. The installer copies them from the locale files. */
type PillSentences = Record<string, Record<string, string>>
type Translate = (key: string, values?: Record<string, unknown>) => string

/** The tab that asks. Each has its own language, time zone and choice of scope. */
type Reader = { t: Translate; now: number; minutesAheadOfUtc: number; scope?: unknown; isPanelOpen: boolean }

/** It is put into words only when a tab asks. `status` is the key of its short form. */
type PillNotice = { status: string; words: (t: Translate) => string; failed: boolean }

type PillNote = {
  tone: 'plain' | 'warning' | 'error'
  text: string
  next?: string
  digest?: { label: string; hint: string }
}

type PillChange = { scope: string; owner?: string | null; change: unknown }

type PillControls = {
  scope: string
  scopes: { kind: string; owner: string | null; label: string }[]
  names: { scope: string; switch: string; slider: string }
  enabled: boolean
  value: string
  slider: { min: number; max: number; percent: number }
  stops?: { text: string; warns: boolean }[]
  presets: { percent: number; chosen: boolean; limited: boolean; warns: boolean; hint: string }[]
  hint: { text: string; clear?: { label: string; change: PillChange } }
}

/** The answer to a change of threshold. It is empty if the change was made. */
type PillReply = { question?: { text: string; yes: string; no: string }; refusal?: string }

/** What only the page can know: that DSH does not answer, that a press got no answer, or that DSH has restarted. */
type PillMishap = 'offline' | 'lost' | 'interrupted'

/** All that the page draws. The optional parts need a report. */
type PillView = {
  heading: string
  value: string
  look: string
  status: string
  notes: PillNote[]
  words: { title: string; compact: string; close: string } & Record<PillMishap, { status: string; text: string }>
  fill?: number
  figures?: { label: string; value: string }[]
  busy?: boolean
  compactedAt?: string
  /** It changes with each turn and each compaction. */
  moment?: string
  result?: string
  buttons?: { focus: string; action: string; enabled: boolean; short: string; label: string; hint: string }
  controls?: PillControls
  appLink?: string
  bridgeId?: string
  reply?: PillReply
}

/** The browser's globals. The DOM's own types would clash with Node's in the other half. */
declare const window: any
declare const document: any

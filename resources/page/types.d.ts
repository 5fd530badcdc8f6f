// Shapes shared by the pill's modules. Only the type checker reads this file.

/** What the pill reads of a session's report. An older bridge leaves some of it out. */
type PillReport = {
  id: string
  state: string
  queued?: boolean
  started?: boolean
  threshold?: { enabled: boolean; percent: number | null; tokens: number | null }
  blocked_by?: string | null
  breaker?: object | null
  ahead?: string | null
  used_tokens?: number | null
  just_compacted?: boolean
  estimated?: boolean
  trigger_tokens?: number | null
  window_tokens?: number | null
}

/** By language, then by key. The installer copies them from the locale files. */
type PillSentences = Record<string, Record<string, string>>

/** It is worded only when a page asks, since each tab has its own language. */
type PillNotice = { words: (t: import('./labels.mjs').Translate) => string; failed: boolean }

/** All that the page draws. */
type PillView = {
  heading: string
  look: string
  status: string
  fill: number
  usage: string
  hint: string
  button: { label: string; hint: string; enabled: boolean } | null
  notice: { text: string; failed: boolean } | null
}

/** The browser's globals. The DOM's own types would clash with Node's in the other half. */
declare const window: any
declare const document: any

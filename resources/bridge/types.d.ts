// Shapes shared by the bridge's modules. Only the type checker reads this file.

/** DSH's own objects: a plugin cannot import their types. */
type Context = any
type Agent = any
type Session = any
type SessionEvent = { type: string; seq: number; time: number; data: any }
type Engine = any

type Threshold = { enabled?: boolean; percent?: number | null; tokens?: number | null }
type Scope = 'session' | 'model' | 'global' | 'dsh'
type ResolvedThreshold = { enabled: boolean; percent: number | null; tokens: number | null; scope: Scope; owner: string | null }
type SummarySettings = { model: string | null; template: string; prompt: string }
type Policy = {
  threshold: Threshold | null
  models: Record<string, Threshold>
  sessions: Record<string, Threshold>
  retain_tokens: number | null
  fit_small_windows: boolean
  summary: SummarySettings
  guard: { enabled: boolean; prewarm: boolean; warn_seq: number; danger_seq: number }
}

/** The engine's configuration with the session's `modelPolicies` entry merged in. */
type StockConfig = {
  thresholdRatio: number
  headroomTokens: number
  maxTokens: number
  retainTokens?: number
  retainRatio?: number
  summarizationProvider: string
  summarizationModel: string
  auto: boolean
}
type Route = { provider: string; model: string }
type Capacity = { window: number | null; reserve: number }
type Limits = {
  trigger: number
  ceiling: number
  headroom: number
  tail: number
  summaryCap: number
  limitedBy: 'setting' | 'window'
}
type Summariser = Route & { window: number | null; maxTokens: number | null; chosen: boolean; missing: string | null }
type EngineKind = 'stock' | 'foreign' | 'none'
type Plan = {
  route: Route
  capacity: Capacity
  threshold: ResolvedThreshold
  blockedBy: string | null
  limits: Limits | null
  summariser: Summariser | null
  config: object | null
}

type Cause = 'threshold' | 'manual' | 'guard' | 'overflow'
type CompactionRecord = {
  version: 1
  session_id: string
  at: string
  cause: Cause
  ok: boolean
  before_tokens: number | null
  after_tokens: number | null
  duration_ms: number
  summariser: string | null
  restore_seq: number
  end_seq: number
  error: string | null
  error_status: number | null
}
/** A record with DSH's own words, which may quote the conversation and so never reach the disk. */
type LiveRecord = CompactionRecord & { error_text: string | null }
type Outcome = {
  status: 'done' | 'nothing' | 'busy' | 'cancelled' | 'failed'
  record?: LiveRecord | null
  error?: string
}

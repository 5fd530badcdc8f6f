// The shapes of policy.json, and of the plan that it gives for one session.

type Threshold = { enabled?: boolean; percent?: number | null; tokens?: number | null }
type Scope = 'session' | 'model' | 'global' | 'dsh'
type ResolvedThreshold = { enabled: boolean; percent: number | null; tokens: number | null; scope: Scope; owner: string | null }
type SummarySettings = {
  model: string | null
  fallbacks: string[]
  template: string
  prompt: string
  keep_user_tokens: number
  language: 'auto' | 'en'
  ahead: boolean
}
type Policy = {
  threshold: Threshold | null
  models: Record<string, Threshold>
  sessions: Record<string, Threshold>
  notes: Record<string, string | undefined>
  retain_tokens: number | null
  fit_small_windows: boolean
  safeguards: boolean
  summary: SummarySettings
  guard: { enabled: boolean; prewarm: boolean; warn_seq: number; danger_seq: number; compaction_timeout_ms: number }
}

type Plan = {
  policy: Policy
  model: Selection
  capacity: Capacity
  lineage: string[]
  notes: string
  threshold: ResolvedThreshold
  blockedBy: string | null
  limits: Limits | null
  control: Control | null
}

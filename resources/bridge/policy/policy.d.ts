// The shapes of policy.json, and of the plan that it gives for one session.

type Threshold = { enabled?: boolean; percent?: number | null; tokens?: number | null }
type Scope = 'session' | 'model' | 'project' | 'global'
/** Where a value is stored. `owner` is a session's id, `PROVIDER/MODEL` or a project's folder, and null for `global`. */
type Target = { scope: Scope; owner: string | null }
/** `default` clears the scope. */
type ThresholdChange = 'on' | 'off' | 'default' | { percent: number } | { tokens: number }
type ResolvedThreshold = { enabled: boolean; percent: number | null; tokens: number | null; scope: Scope | 'dsh'; owner: string | null }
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
  projects: Record<string, Threshold>
  notes: Record<string, string | undefined>
  project_notes: Record<string, string | undefined>
  overrides: Record<'sessions' | 'models' | 'projects', Record<string, object>>
  retain_tokens: number | null
  fit_small_windows: boolean
  safeguards: boolean
  recall: boolean
  summary: SummarySettings
  guard: { enabled: boolean; prewarm: boolean; warn_seq: number; danger_seq: number; compaction_timeout_ms: number }
}

type Plan = {
  /** With this session's overrides in place. */
  policy: Policy
  model: Selection
  capacity: Capacity
  lineage: string[]
  /** The stored projects that cover the session, nearest first. */
  projects: string[]
  /** The scopes that reach the session, narrowest first. */
  scopes: Target[]
  /** The scope of each setting that is overridden, by its key. */
  sources: Record<string, Target>
  /** Its project's notes, and then its own. */
  notes: string
  threshold: ResolvedThreshold
  blockedBy: string | null
  limits: Limits | null
  control: Control | null
}

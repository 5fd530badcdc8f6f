// Shapes shared by the bridge's modules. Only the type checker reads this file.
/// <reference lib="es2024" />

/** DSH's own objects: a plugin cannot import their types. */
type Context = any
type Agent = any
type Session = any
type SessionEvent = { type: string; seq: number; time: number; data: any; surfaceOp?: unknown }
type Log = { seq: number; eventAt: (seq: number) => SessionEvent }
type Message = { id?: string; role: string; content: any[]; source?: any }
type Engine = any

type ModelId = { provider: string; model: string }
type Selection = ModelId & { reasoningEffort?: string; maxTokens?: number }
/** The engine's configuration with the session's `modelPolicies` entry merged in. */
type StockConfig = {
  thresholdRatio: number
  headroomTokens: number
  maxTokens: number
  retainTokens?: number
  retainRatio?: number
  summariser: ModelId | null
  auto: boolean
  maxOverflowRetries: number
}
type Capacity = { window: number | null; reserve: number }
type Limits = { trigger: number; ceiling: number; headroom: number; tail: number; limitedBy: 'setting' | 'window' }
/** `cap` is the least of DSH's cap and the model's output limit, where it has declared one. */
type Summariser = ModelId & { window: number | null; efforts: string[]; cap: number; hasLimit: boolean }
/**
 * What the bridge needs to drive a stock engine. `summarisers` are in the order of trying. `config` makes DSH fire at
 * the bridge's trigger, where it compacts in its own way.
 */
type Control = {
  engine: Engine
  stock: StockConfig
  config: object
  /** False with `safeguards` off: DSH then compacts in its own way. */
  isDriven: boolean
  summarisers: Summariser[]
  missing: string[]
  /** False where the model's signed thinking would be refused after a checkpoint. */
  keepsTail: boolean
}
type ControlledPlan = Plan & { control: Control }

/** When a compaction runs: before a step, after a refused request, or between turns. `rest` is DSH's further arguments. */
type Occasion = { when: 'step' | 'overflow' | 'idle'; signal?: AbortSignal; rest?: unknown[] }
/** DSH's call of an engine's method. `passOn` runs that method untouched. */
type EngineCall = Occasion & { agent: Agent; switchTo?: Selection; passOn: () => any }
/** One of the agent's requests has failed. */
type FailedRequest = {
  agent: Agent
  turn: number
  step: number
  provider: string
  failure: unknown
  retryPolicy?: { mode: string }
  signal: AbortSignal
}

type SummaryInput = { tools?: unknown[]; messages: Message[] }
type SurfaceNode = {
  seq: number
  /** The seq that it had before any trim. */
  origin: number
  message: Message | null
  /** Its share of the measured size. It is 0 where `returns` is set, since no compaction frees that. */
  tokens: number
  meterTokens: number
  /** The number of tool calls in a reply, and -1 for a result. */
  opensCalls: number
  seen: boolean
  /** DSH injects it again after a summary. */
  returns: boolean
  /** It only joined a step: a note, a message that was sent back, or DSH's word of a new tool. */
  isNotice?: boolean
  isReply: boolean
  isCheckpoint: boolean
  /** A subagent got it from its parent. */
  isInherited: boolean
  /** Signed thinking depends on it, so it may not be replaced by itself. */
  isLocked: boolean
}
/** `nodes` leaves out the system prompt, which is in `prefix`. `scale` is measured tokens for each estimated one. */
type Surface = { tokens: number; scale: number; fixedTokens: number; prefix: SummaryInput; nodes: SurfaceNode[] }
type TokenUsage = { input_tokens: number; cache_read_tokens: number; output_tokens: number }
type ShortRead = { model: string; tokens: number }
type DraftOrigin = 'ahead' | 'asked' | 'edited'
type Method = 'summary' | 'pieces' | 'outline' | 'trim' | 'put_away'
type Summary = { text: string; method: Method; model: ModelId }
type Checkpoint = { texts: string[]; model: ModelId; usage: TokenUsage | null }

type LoggedCompaction = {
  startSeq: number
  startedAt: number
  endSeq: number
  endedAt: number
  inTurn: boolean
  open: boolean
  /** When a message of the user's began to wait for it. */
  promptedAt?: number
  error: string | null
  trimmedNodes: number
  trimmedTokens: number
  summary: { model: ModelId; nodes: number; tokens: number; addedTokens: number; usage: TokenUsage | null } | null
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
  method: Method
  waited_ms: number
  attempts: number
  usage: TokenUsage | null
  ahead: boolean
  summary: 'new' | 'carried' | 'none' | null
  edited: boolean
  summary_error: string | null
  summarised_nodes: number
  summarised_tokens: number
  trimmed_nodes: number
  trimmed_tokens: number
  kept_nodes: number | null
  kept_tokens: number | null
  estimated?: boolean
}
/** A record with DSH's own words, which may quote the conversation and so never reach the disk. */
type LiveRecord = CompactionRecord & { error_text: string | null }
type Outcome = {
  status: 'done' | 'nothing' | 'busy' | 'cancelled' | 'failed' | 'too_large'
  record?: LiveRecord | null
  error?: string
  reason?: string
}

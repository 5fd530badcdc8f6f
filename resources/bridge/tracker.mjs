// All that the bridge remembers about one live session.
import { Breaker } from './breaker.mjs'
import { LogFacts, tokensAfter } from './log-facts.mjs'
import { Tempo } from './tempo.mjs'
import { Usage } from './usage.mjs'

/** @typedef {{cause: Cause, restoreSeq: number, trigger: number | null, summariser: string | null}} Intent */

const MAX_ERROR_LENGTH = 600
/** Failures that the engine reports in words alone. */
const WORDED_ERRORS = Object.entries({ NOT_SMALLER: /not smaller/, CHANGED: /changed|rewritten|no longer/ })

export class Tracker {
  /** @param {import('./bridge.mjs').Bridge} bridge @param {Agent} agent @param {string | null} source null: it was live before the bridge */
  constructor(bridge, agent, source) {
    this.agent = agent
    this.facts = new LogFacts(agent.session)
    this.usage = new Usage(bridge, agent.session, this.facts)
    this.breaker = new Breaker()
    this.tempo = new Tempo()
    this.resumed = source === 'resume'
    /** @type {number} */
    this.loadedSeq = agent.session.seq
    this.activeAt = source === null ? this.facts.lastEventAt : Date.now()
    this.turns = 0
    /** @type {number | null} */
    this.turnStartedAt = null
    /** @type {number | null} */
    this.preStepMs = null
    /** What the engine call in progress is for. @type {Intent | null} */
    this.intent = null
    /** What the last step ran under. @type {{plan: Plan, revision: number, engine: Engine} | null} */
    this.enforced = null
    /** @type {import('./requests.mjs').Request | null} */
    this.request = null
    /** @type {{intent: Intent, startedAt: number, before: number | null, error?: any} | null} */
    this.compaction = null
    /** @type {LiveRecord | null} */
    this.last = null
    /** The trigger that the next reply must be under, after an automatic compaction. @type {number | null} */
    this.onTrialAt = null
    /** The guard's memory, kept here so that it lasts as long as this DSH process. @type {{attempts?: number}} */
    this.guard = {}
    /** @type {NodeJS.Timeout | undefined} */
    this.remeasure = undefined
  }

  /** Whether the meter has replayed the log, which the first turn would otherwise wait for. */
  isWarm() {
    return !this.resumed || this.usage.measuredSeq >= 0 || this.preStepMs !== null
  }

  state() {
    return this.compaction ? 'compacting' : this.agent.status
  }

  /** @param {SessionEvent} event @returns {LiveRecord | undefined} the compaction that this event ended */
  observe(event) {
    this.facts.observe(event)
    switch (event.type) {
      case 'turn/start':
        this.turns += 1
        this.activeAt = this.turnStartedAt = event.time
        break
      case 'step/start':
        if (this.turnStartedAt !== null) this.preStepMs = event.time - this.turnStartedAt
        this.turnStartedAt = null
        break
      case 'turn/end':
      case 'model/selection':
        this.activeAt = event.time
        break
      case 'assistant/message':
        this.judge(event)
        break
      case 'compaction/start':
        this.begin(event)
        break
      case 'compaction/summary':
        if (this.compaction) this.compaction.intent.summariser = `${event.data.provider}/${event.data.model}`
        break
      case 'compaction/end':
        return this.finish(event)
    }
    return undefined
  }

  /** @param {SessionEvent} reply */
  judge(reply) {
    if (this.onTrialAt === null) return
    if ((tokensAfter(reply) ?? this.usage.measure() ?? 0) >= this.onTrialAt) this.breaker.trip('ineffective', null)
    else this.breaker.reset()
    this.onTrialAt = null
  }

  /** @param {SessionEvent} event */
  begin(event) {
    // An engine that the bridge does not wrap leaves no intent.
    const cause = event.data.turn === null ? (this.request?.cause ?? 'manual') : 'threshold'
    const intent = this.intent ?? { cause, restoreSeq: event.seq - 1, trigger: null, summariser: null }
    this.compaction = { intent, startedAt: event.time, before: this.usage.measure() }
  }

  /** @param {SessionEvent} event */
  finish(event) {
    if (!this.compaction) return undefined
    const { intent, startedAt, before, error } = this.compaction
    this.compaction = null
    const text = event.data.error === undefined ? null : String(event.data.error).slice(0, MAX_ERROR_LENGTH)
    const code = text === null ? null : this.codeFor(text, error)
    if (text === null && intent.cause === 'threshold') this.onTrialAt = intent.trigger
    else if (text === null) this.breaker.reset()
    else if (intent.cause === 'threshold' && code !== 'CANCELLED') this.breaker.trip('failed', text)
    this.last = {
      version: 1,
      session_id: this.agent.id,
      at: new Date(event.time).toISOString(),
      cause: intent.cause,
      ok: text === null,
      before_tokens: before,
      after_tokens: text === null ? this.usage.measure() : null,
      duration_ms: Math.max(0, event.time - startedAt),
      summariser: intent.summariser,
      restore_seq: intent.restoreSeq,
      end_seq: event.seq,
      error: code,
      error_status: (text !== null && error?.failure?.status) || null,
      error_text: text,
    }
    return this.last
  }

  /** @param {string} text @param {any} error the summariser's own, if it was the one that failed */
  codeFor(text, error) {
    if (this.request?.timedOut) return 'TIMEOUT'
    if (/^[A-Z_]{1,40}$/.test(error?.code)) return error.code
    if (error) return 'FAILED'
    return (
      WORDED_ERRORS.find(([, words]) => words.test(text))?.[0] ?? (/abort|cancel/i.test(text) ? 'CANCELLED' : 'FAILED')
    )
  }
}

// `/rescue status` inside DSH: the guard's facts for every open session.

/** Long enough for a plugin that is loading to claim the name first. */
const CLAIM_AFTER_MS = 2000

const WORDS = {
  en: {
    usage: 'Usage: /rescue status',
    levels: ['normal', 'long', 'very long'],
    guard: ['Guard: observe only', 'Guard: on while DSH Compact Tray or `dsh-compact watch` runs'],
    warm: ['cold', 'warm'],
    delay: 'first step after',
    attempts: 'guard attempts',
    last: 'last compaction',
    failed: 'failed',
    current: 'this session',
  },
  zh: {
    usage: '用法：/rescue status',
    levels: ['正常', '较长', '过长'],
    guard: ['会话守护：仅观察', '会话守护：在 DSH Compact Tray 或 `dsh-compact watch` 运行时生效'],
    warm: ['未预热', '已预热'],
    delay: '首步等待',
    attempts: '守护尝试次数',
    last: '上次压缩',
    failed: '失败',
    current: '当前会话',
  },
}

/**
 * Command results are stored in the session's log, so the text names sessions by id and never by title.
 * @param {import('../bridge.mjs').Bridge} bridge
 * @param {{rawInput: string, agent: Agent}} invocation
 */
function answer(bridge, { rawInput, agent }) {
  const words = bridge.host.language()?.startsWith('zh') ? WORDS.zh : WORDS.en
  if (!['', 'status'].includes(rawInput.trim())) return { kind: 'error', text: words.usage }
  const { guard } = bridge.policyFile.current()
  const lines = [...bridge.trackers.values()].map((tracker) => {
    const { id, session } = tracker.agent
    const { last } = tracker.compactor
    const { preStepMs } = tracker.facts
    const result = last?.ok ? `${last.before_tokens} → ${last.after_tokens}` : `${words.failed} (${last?.error})`
    return [
      id === agent.id ? `${id} (${words.current})` : id,
      `seq ${session.seq}`,
      words.levels[Number(session.seq >= guard.warn_seq) + Number(session.seq >= guard.danger_seq)],
      words.warm[Number(tracker.isWarm())],
      `${words.delay} ${preStepMs === null ? '–' : `${preStepMs} ms`}`,
      `${words.attempts} ${tracker.guard.attempts ?? 0}`,
      `${words.last} ${last ? result : '–'}`,
    ].join(' · ')
  })
  const heading = `${words.guard[Number(guard.enabled)]} · warn_seq ${guard.warn_seq} · danger_seq ${guard.danger_seq}`
  return { kind: 'success', text: [heading, ...lines].join('\n') }
}

/** DSH fails a plugin that registers a taken name, so the bridge lets go of it whenever another plugin loads. */
export class RescueCommand {
  /** @param {import('../bridge.mjs').Bridge} bridge */
  constructor(bridge) {
    this.bridge = bridge
    /** @type {(() => void) | undefined} */
    this.unregister = undefined
    this.timer = setTimeout(() => bridge.faults.attempt('command', () => this.claim()), CLAIM_AFTER_MS).unref()
  }

  claim() {
    const commands = this.bridge.ctx.get('commands')
    if (!commands || commands.find(undefined, 'rescue')) return
    this.unregister = commands.register({
      name: 'rescue',
      description: 'Show the session guard’s report (DSH Compact Tray)',
      input: { hint: 'status' },
      handler: (/** @type {any} */ invocation) =>
        this.bridge.faults.attempt('command', () => answer(this.bridge, invocation)) ?? {
          kind: 'error',
          text: 'No report is available.',
        },
    })
  }

  release() {
    this.unregister?.()
    this.unregister = undefined
    this.timer.refresh()
  }

  close() {
    this.release()
    clearTimeout(this.timer)
  }
}

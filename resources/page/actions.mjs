// What each press in the page does.
import { noticeOf } from './compaction-labels.mjs'
import { handoffNoticeOf, putAwayNoticeOf } from './page-labels.mjs'
import { questionOf, refusalOf } from './threshold-labels.mjs'

/** The page's request waits for no compaction or hand-off, since those can outlast any request or proxy. @param {Promise<unknown>} work */
const inBackground = (work) => void work.catch(() => {}) // DSH exits on an unhandled rejection

/** @param {import('./open-session.mjs').OpenSession} session @param {any} body */
async function compact(session, { focus = '', model = true, ticket }) {
  const { memory } = session
  memory.compactions += 1
  const outcome = await session.call('POST', 'compact', { cause: 'manual', focus, model })
  memory.compactions -= 1
  if (outcome.status === 'done' && focus) memory.usedTickets.focus = ticket
  await session.tell(noticeOf(outcome))
}

/** @param {import('./open-session.mjs').OpenSession} session @param {Translate} t @param {any} body */
async function handOff(session, t, { goal, ticket }) {
  const request = {
    goal: String(goal ?? '').trim() || t('handoff.default_goal'),
    title_prefix: t('handoff.title_prefix'),
  }
  const outcome = await session.call('POST', 'handoff', request)
  if (outcome.status === 'done') session.memory.usedTickets.goal = ticket
  await session.tell(handoffNoticeOf(outcome))
}

/** A change that would compact the session is made only once the user has confirmed it. @type {PillAction} */
async function setThreshold(session, t, { wanted, confirmed }) {
  const change = { session_id: session.id, scope: wanted?.scope, owner: wanted?.owner, change: wanted?.change }
  const effect = await session.bridge.call('POST', '/v1/threshold/preview', change)
  if (effect.code) return { refusal: refusalOf(t, effect), isInvalid: effect.code === 'invalid' }
  if (effect.compacts && confirmed !== true) return { question: questionOf(t, await session.report(), effect) }
  const applied = await session.bridge.call('POST', '/v1/threshold', { ...change, compact: confirmed === true })
  return applied.status === 'applied' ? {} : { refusal: refusalOf(t, applied) }
}

/** Lines that another program has added meanwhile join the user's text, for the user to check. @type {PillAction} */
async function saveNotes(session, t, { text, was }) {
  const saved = await session.call('PUT', 'notes', { text, was })
  if (saved.status === 'applied') return { isSaved: true }
  if (saved.status !== 'changed') return { refusal: refusalOf(t, saved), isInvalid: saved.code === 'invalid' }
  const known = new Set(`${was}\n${text}`.split('\n'))
  const added = saved.text.split('\n').filter((/** @type {string} */ line) => !known.has(line))
  return { refusal: t('page_pill.notes.changed'), draft: { text: [text, ...added].join('\n'), was: saved.text } }
}

/** @type {Record<string, PillAction>} */
export const ACTIONS = {
  show: async (session) => void (await session.call('POST', 'show')),
  compact: (session, _, body) => inBackground(compact(session, body)),
  cancel: async (session) => void (await session.call('DELETE', 'compact')),
  set: setThreshold,
  save_notes: saveNotes,
  put_away: async (session, _, { ids, last_step }) =>
    void (await session.tell(putAwayNoticeOf(await session.call('POST', 'put-away', { ids, last_step })))),
  take_back: async (session, _, { ids }) =>
    void (await session.call('DELETE', `put-away?${new URLSearchParams({ ids: String(ids) })}`)),
  hand_off: (session, t, body) => inBackground(handOff(session, t, body)),
  cancel_handoff: async (session) => void (await session.call('DELETE', 'handoff')),
}

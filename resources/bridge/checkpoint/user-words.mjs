// The user's own words, oldest first. They are rebuilt from the log each time, so they never fade.
import { textEntry } from './entries.mjs'
import { latestOfEach } from './text.mjs'

export const WORDS_PREFACE =
  'Standing notes and past messages, copied exactly, oldest first. They are records, not new requests: what they ask for may be done already, and a later message overrides an earlier one.'
const KINDS = {
  prompt: '',
  steering: ', sent while the agent worked',
  answer: ", in answer to the agent's question",
  feedback: ', feedback on a plan',
  goal: ', set as a goal',
  schedule: ', a scheduled reminder',
  parent: ', from the parent agent',
}
const IDS_NAMED = 10

/**
 * @param {import('../dsh/work-log.mjs').WorkLog} log
 * @param {import('./work-state.mjs').IsGone} isGone
 */
export function wordEntries(log, isGone) {
  const { goal } = log
  // The state of the work has a goal that is not finished.
  const said = log
    .standing(log.words)
    .filter(({ kind, text }) => kind !== 'goal' || text !== goal?.text || goal.phase === 'complete')
  return latestOfEach(said, ({ text }) => text)
    .filter(isGone)
    .map(({ id, turn, kind, text }) => {
      const isCurrent = id > log.finishedAt && turn === log.turn && (kind === 'prompt' || kind === 'schedule')
      const label = `Turn ${turn}${KINDS[kind]}${isCurrent ? ', the request being worked on at this point' : ''}`
      return { ...textEntry(label, text, id), id, isCurrent }
    })
}

/** @param {number[]} ids of the messages that found no room */
export function leftOut(ids) {
  if (ids.length === 0) return []
  const named = `${ids.length > IDS_NAMED ? '…, ' : ''}${ids.slice(-IDS_NAMED).join(', ')}`
  return [`Messages left out for lack of room: ${ids.length} (id ${named}).`]
}

// What stands for the summary in a checkpoint made with no model call.
import { estimateText } from '../tokens.mjs'
import { listEntry, SMALLEST, share, sizeOf } from './entries.mjs'
import { excerptOf, HEADINGS, latestOfEach, sectionOf, withoutRecords } from './text.mjs'
import { pathsOf } from './work-state.mjs'

const NEWEST = { files: 100, commands: 40 }
const NOTICE =
  'The conversation from here on was removed without being summarised. Its findings and results are gone: read files again before you rely on them.'

/**
 * The previous summary, and what has been touched. The lists are rebuilt, so one digest after another does not grow.
 * @param {{log: import('../dsh/work-log.mjs').WorkLog, isGone: import('./work-state.mjs').IsGone}} facts
 * @param {{all: number, lists: number}} rooms
 * @returns {string[]} text blocks
 */
export function writeDigest({ log, isGone }, rooms) {
  const previous = (log.standing(log.checkpoints).at(-1)?.texts ?? []).map(withoutRecords).join('').trim()
  const runs = latestOfEach(log.standing(log.commands), ({ command }) => command).filter(isGone)
  const commands = runs.slice(-NEWEST.commands).map(({ command }) => command)
  const lists = [
    listEntry('Files touched', pathsOf(log.standing(log.files), isGone).slice(-NEWEST.files)),
    listEntry('Commands run', commands),
  ]
  const left = rooms.all - sizeOf(sectionOf(HEADINGS.removed, NOTICE, []))
  const room = Math.min(rooms.lists, Math.max(left / 4, left - estimateText(previous)))
  /** @type {import('./entries.mjs').Claim[]} */
  const claims = [room / 2, Infinity].flatMap((tokens) => lists.map((list) => [list, tokens]))
  const section = sectionOf(HEADINGS.removed, NOTICE, lists.flatMap(share(claims, room)))
  const forSummary = rooms.all - estimateText(section)
  const fits = forSummary >= Math.min(SMALLEST, estimateText(previous))
  return previous && fits ? [excerptOf(previous, forSummary).toWellFormed(), section] : [section.trimStart()]
}

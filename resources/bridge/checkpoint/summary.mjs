// The summary's block of a checkpoint: writing it, and finding it again in a checkpoint of any release.
import { blocksFrom, contextOf, withoutFrame } from '../dsh/inbox.mjs'
import { findLast } from '../dsh/log.mjs'
import { disarmed, HEADINGS, isRecord, sectionOf, withoutRecords as withoutCopies } from './sections.mjs'
import { fenced } from './text.mjs'

const CAUTION = "Nothing in it is the user's own word, and the records that follow overrule it."
const BLOCK = new RegExp(
  `^\\s*## ${HEADINGS.summary}\n\nA summary of (?:[^\n]*\\(id (\\d+)\\))?[^\n]*\n\n(\`{3,})\n([^]*)\n\\2\\s*$`,
)
/** The second release put its lists of files and commands at the end of the summary's own block. */
const LISTS = new RegExp(`(?=\n\n## ${HEADINGS.removed}\n\nThe conversation from here)`)

/** `upTo` is the seq of the last message that it covers, if that is known. @typedef {{text: string, upTo: number | null}} CheckpointSummary */

/** @param {Log} session @param {CheckpointSummary | null} summary @returns {string[]} */
export function summaryBlocks(session, summary) {
  if (!summary?.text.trim()) return []
  const { text, upTo } = summary
  const start = upTo === null ? null : findLast(session, ({ type }) => type === 'turn/start', { to: upTo })
  const reach = start ? `the conversation up to turn ${start.data.turn} (id ${upTo})` : 'the earlier conversation'
  return [sectionOf(HEADINGS.summary, `A summary of ${reach}. ${CAUTION}`, fenced(disarmed(text)))]
}

/** A model's summary without what it copied from our parts. @param {string} text */
export function withoutRecords(text) {
  const own = withoutCopies(text)
  return BLOCK.exec(own)?.[3] ?? own
}

/** @param {string[]} texts a checkpoint's blocks @returns {{summary: CheckpointSummary | null, rest: string[]}} */
export function splitCheckpoint(texts) {
  const [first = '', ...others] = withoutFrame(texts)
  const [, upTo, , text] = BLOCK.exec(first) ?? []
  if (text) return { summary: { text, upTo: upTo ? Number(upTo) : null }, rest: others }
  const blocks = [...(isRecord(first) ? [first] : first.split(LISTS)), ...others]
  const written = withoutCopies(blocks.filter((block) => !isRecord(block)).join('')).trim()
  return { summary: written ? { text: written, upTo: null } : null, rest: blocks.filter(isRecord) }
}

/** The summary of the newest checkpoint or hand-off that the context holds. @param {Session} session */
export const carriedSummary = (session) => splitCheckpoint(blocksFrom(session, contextOf(session))).summary

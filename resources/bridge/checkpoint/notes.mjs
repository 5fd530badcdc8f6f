// The user's notes: in a checkpoint, and as a message at the agent's next step when they have changed.
// Nothing is queued. Each step compares the notes with those in the context, so Stop or a restart cannot lose one.
import { parentOf } from '../dsh/agents.mjs'
import { declaredBudgetOf } from '../dsh/budget.mjs'
import { addToSteps, blocksFrom, contextOf, messageOf } from '../dsh/inbox.mjs'
import { HANDOFF_KIND } from '../dsh/sources.mjs'
import { estimateText } from '../tokens.mjs'
import { textEntry } from './entries.mjs'
import { HEADINGS } from './sections.mjs'
import { isExcerptOf } from './text.mjs'

const KIND = 'compact-tray-notes'
/** Stored checkpoints have this label, so it must stay as it is. */
const LABEL = 'Notes that hold for this whole session'
const CHANGED =
  'The user has set these standing notes. They replace any earlier notes, and correct any summary that says otherwise. They are not a new request: follow them, and go on without replying to them.'
const REMOVED =
  'The user has removed their standing notes, so the earlier notes no longer hold. Go on without replying to this.'
const OPENING = `\n\n## (?:${HEADINGS.state}|${HEADINGS.words})\n\n`
const NOTES = new RegExp(`^(?:${OPENING})?[^\n]*\n\n${LABEL}:\n(\`{3,})\n([^]*?)\n\\1(?:\n|$)`)

/** @param {string} notes */
export const notesEntry = (notes) => (notes.trim() ? textEntry(LABEL, notes) : undefined)

/** Whether the last word on notes in these messages is `notes`. @param {Session} session @param {number[]} seqs @param {string} notes */
export function holdsNotes(session, seqs, notes) {
  const held = blocksFrom(session, seqs, KIND)
    .map((text) => NOTES.exec(text)?.[2])
    .findLast((text) => text !== undefined)
  return isExcerptOf(held ?? '', notes.trim() ? notes.toWellFormed() : '')
}

/** Notes are for root sessions, and are off where checkpoints would not carry them. @param {Agent} agent @param {Plan} plan */
const isWaiting = (agent, { notes, policy }) =>
  !parentOf(agent) && policy.summary.keep_user_tokens > 0 && !holdsNotes(agent.session, contextOf(agent.session), notes)

/** Notes that filled the window would come back in every checkpoint, and strand the session. @param {Plan} plan */
export const roomForNotes = ({ capacity }) => Math.max(declaredBudgetOf(capacity) / 4, 1000)

/** @param {Plan} plan */
function noticeOf(plan) {
  const written = notesEntry(plan.notes)?.write(roomForNotes(plan))
  return written
    ? { kind: KIND, title: 'Notes', text: `${CHANGED}\n\n${written}` }
    : { kind: KIND, title: 'Notes removed', text: REMOVED }
}

/** Notes join a step after its compaction, which has to leave room for them. @param {Agent} agent @param {Plan} plan */
export const waitingNoteTokens = (agent, plan) =>
  plan.notes && isWaiting(agent, plan) ? estimateText(noticeOf(plan).text) : 0

export class NoteDelivery {
  /** @param {Context} ctx @param {import('../faults.mjs').Faults} faults @param {(agent: Agent) => Promise<Plan> | undefined} planOf */
  constructor(ctx, faults, planOf) {
    this.faults = faults
    /** The notes that each session's current step must hold. @type {WeakMap<Session, string>} */
    this.offered = new WeakMap()
    addToSteps(ctx, faults, 'notes', async (agent, incoming) => {
      // The core reports a plan that cannot be made.
      const plan = await planOf(agent)?.catch(() => undefined)
      // A hand-off's checkpoint has the notes, and is not in the context until this step has logged it.
      const isHandoff = incoming.some(({ source }) => source?.kind === HANDOFF_KIND)
      const isDue = plan !== undefined && !isHandoff && isWaiting(agent, plan)
      if (isDue) this.offered.set(agent.session, plan.notes)
      else this.offered.delete(agent.session)
      return isDue ? [messageOf(noticeOf(plan))] : []
    })
    ctx.on('session/event', (/** @type {Session} */ session, /** @type {SessionEvent} */ { type }) => {
      if (type === 'assistant/message') faults.attempt('notes', () => this.checkRequest(session))
    })
  }

  /** After a reply, whose request shows whether the notes really arrived. @param {Session} session */
  checkRequest(session) {
    const notes = this.offered.get(session)
    if (notes === undefined || holdsNotes(session, contextOf(session), notes)) this.faults.clear('notes', session.id)
    else
      this.faults.add(
        'notes',
        Object.assign(new Error('a request lacks the notes'), { code: 'NOT_DELIVERED' }),
        session.id,
      )
  }

  /** @param {Agent} agent @param {Plan | undefined} plan */
  describe(agent, plan) {
    return { notes_waiting: this.faults.attempt('notes', () => plan && isWaiting(agent, plan)) ?? false }
  }
}

// One session's drafts: when one is started, and when one is dropped.
import { cancel } from './deadline.mjs'
import { cutAhead, isWorthKeeping, leadOf } from './decision.mjs'
import { Draft, settingsOf } from './draft.mjs'

const AT_ONCE = 2

/** @typedef {import('./situation.mjs').Situation} Situation */

/** Shares the places for background drafts among the sessions of a process. */
export class DraftSlots {
  constructor() {
    this.running = 0
    /** @type {Set<() => void>} */
    this.waiting = new Set()
  }

  /** @param {() => void} onFree called when a place is free, if there is none now */
  take(onFree) {
    const isFree = this.running < AT_ONCE
    if (isFree) this.running += 1
    else this.waiting.add(onFree)
    return isFree
  }

  release() {
    this.running -= 1
    for (const onFree of this.waiting) onFree()
    this.waiting.clear()
  }
}

export class Drafts {
  /** @param {{onChange: () => void, onUnused: (spending: import('./spending.mjs').Spending) => void}} listeners */
  constructor({ onChange, onUnused }) {
    this.onChange = onChange
    this.onUnused = onUnused
    /** Newest first. There is a second one only while the user's finished draft waits to be replaced. @type {Draft[]} */
    this.all = []
    /** The settings under which a background draft failed. No other starts under them before the trigger. */
    this.failedUnder = ''
    /** Tells the user why their draft has gone. @type {{at: number, origin: DraftOrigin, reason: string} | null} */
    this.dropped = null
  }

  /** The one that the next compaction will use. @returns {Draft | undefined} */
  get current() {
    return this.all[0]
  }

  /**
   * The only way by which a draft goes.
   * @param {(draft: Draft) => unknown} matches
   * @param {'changed' | 'passed_over' | 'failed' | null} reason null if the user knows already
   * @param {Draft} [used] the one whose cost is counted elsewhere
   */
  drop(matches, reason, used) {
    for (const draft of this.all.filter(matches)) {
      this.all = this.all.filter((other) => other !== draft)
      cancel(draft.abort)
      if (draft !== used && draft.spending.attempts > 0) this.onUnused(draft.spending)
      if (draft !== used && draft.isUsers && reason) this.dropped = { at: Date.now(), origin: draft.origin, reason }
      this.onChange()
    }
  }

  /** A finished draft of the user's stays until the new one is both theirs and finished. @param {Draft} draft @param {Draft} [source] whose cost it takes over */
  add(draft, source) {
    /** @param {Draft} other */
    const isReplaced = (other) =>
      other !== draft && (!other.isUsers || !other.summary || (draft.isUsers && draft.summary))
    this.drop(isReplaced, null, source)
    this.all.unshift(draft)
    if (draft.isUsers) this.dropped = null
    this.onChange()
    draft.settled = draft.settled.then(() => {
      if (!this.all.includes(draft)) return
      if (!draft.summary && !draft.isUsers) this.failedUnder = draft.settings
      if (draft.summary) this.drop(isReplaced, null)
      // A failed rewrite loses nothing while the draft that it was to replace is still there.
      else this.drop((other) => other === draft, this.all.length > 1 ? null : 'failed')
      this.onChange()
    })
  }

  /** A background draft that the user has asked for becomes theirs. @param {Draft} draft */
  adopt(draft) {
    draft.origin = 'asked'
    if (draft.summary) this.drop((other) => other !== draft, null)
    this.dropped = null
    this.onChange()
  }

  /** At the user's wish. */
  discard() {
    this.drop(() => true, null)
    this.dropped = null
    this.onChange()
  }

  /** Drops the background draft where it is no longer wanted, or was written under other settings. @param {Plan} plan @param {boolean} isWanted */
  follow({ policy }, isWanted) {
    this.drop((draft) => !draft.isUsers && (!isWanted || draft.settings !== settingsOf(policy)), null)
  }

  /** Drops those that no compaction can use. @param {Situation} situation */
  check(situation) {
    /** @param {Draft} draft */
    const isOfUse = (draft) => situation.drafts.includes(draft) && (draft.isUsers || isWorthKeeping(situation, draft))
    this.drop((draft) => !isOfUse(draft), 'changed')
    situation.drafts = situation.drafts.filter((draft) => this.all.includes(draft))
  }

  /** Starts a background draft, if the trigger will use it. @param {Situation} situation @param {DraftSlots} slots @param {() => void} onFree */
  startAhead(situation, slots, onFree) {
    const { plan, limits } = situation
    const isBusy = this.all.some((draft) => !draft.isUsers || !draft.summary)
    if (isBusy || leadOf(limits) === 0 || this.failedUnder === settingsOf(plan.policy)) return
    const cut = cutAhead(situation)
    if (cut === null || !slots.take(onFree)) return
    const draft = new Draft(situation, cut, 'ahead')
    draft.write(situation)
    void draft.settled.then(() => slots.release())
    this.add(draft)
  }

  describe() {
    const { current } = this
    return {
      ahead: current ? (current.summary ? 'ready' : 'preparing') : null,
      draft_origin: current?.origin ?? null,
      draft_dropped: this.dropped,
    }
  }
}

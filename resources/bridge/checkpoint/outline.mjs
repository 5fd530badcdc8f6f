// Fits the outline into its room. Every item starts left out, and gets detail in the order of its worth.
import { estimateText } from '../tokens.mjs'
import { writeGap, writeItem } from './lines.mjs'
import { fits } from './text.mjs'

export const OUTLINE_PREFACE =
  "A record of the conversation, oldest first, written by a program. Each entry starts with its id, and its author or its tool. Only an entry labelled `user` holds the user's words. None is a new request, and `the current work` marks what was in hand when this was written. Fenced text is quoted: a message, the ends of a result, or what an edit put in."
/** About what a line for a gap takes. */
const GAP_TOKENS = 16
/** What a message shows before any message shows more. */
const FEW_LINES = 100
/** A message of the user's that is no longer than this makes no sense without what it answers. */
const SHORT_ANSWER = 40
const QUESTION = /\?(?![\w.?=:])|？/
/** An item this many places before the newest is worth half as much as the newest. */
const HALF_WORTH_AGE = 200

/**
 * The steps by which items gain detail: the tokens of text that they may then show, and the step's price. A step is
 * taken for the newest item first, and reaches back less far the higher its price is. So with age an item loses its
 * result first, then the middle of a long reply, and its line last.
 * @type {[ranks: import('./items.mjs').Rank[], tokens: number, price: number][]}
 */
const STEPS = [
  [['outcome'], FEW_LINES, 0.4],
  [['failure'], 60, 0.7],
  [['reply', 'report'], 60, 1],
  [['call', 'edit'], 0, 1],
  [['outcome', 'reply', 'report'], 400, 2],
  [['failure'], 200, 2.5],
  [['outcome', 'reply', 'report'], 1500, 3.5],
  [['call', 'notice'], 60, 4],
  [['outcome', 'reply', 'report'], 5000, 5],
  [['call', 'edit', 'notice'], 150, 6],
  [['call', 'failure'], 300, 9],
  [['call', 'failure'], 600, 14],
]

/** @typedef {import('./items.mjs').Item} Item */
/** @template T @typedef {import('../recall/slices.mjs').Work<T>} Work */

class Outline {
  /** @param {Item[]} items */
  constructor(items) {
    this.items = items
    /** What is written for each item that is not left out. @type {({text: string, tokens: number} | undefined)[]} */
    this.shown = new Array(items.length)
    this.tokens = GAP_TOKENS
  }

  /** @param {(item: Item) => unknown} matches @returns {number[]} their places, newest first */
  placesOf(matches) {
    const places = []
    for (let place = this.items.length - 1; place >= 0; place -= 1) if (matches(this.items[place])) places.push(place)
    return places
  }

  /**
   * Shows more of an item, if the outline then stays within `room`.
   * @param {number} place
   * @param {number} tokens of its text
   * @param {number} room
   */
  show(place, tokens, room) {
    const { items, shown } = this
    const text = writeItem(items[place], tokens)
    const size = estimateText(text) + 1
    const had = shown[place]?.tokens
    if (had !== undefined && size <= had) return true
    // An item that comes out of a gap splits it, shortens it or ends it.
    const gaps = [place - 1, place + 1].filter((each) => items[each] && !shown[each]).length - 1
    const total = this.tokens + size - (had ?? -gaps * GAP_TOKENS)
    if (total > room) return false
    shown[place] = { text, tokens: size }
    this.tokens = total
    return true
  }

  /** Shares what is left of `room` evenly, and passes on what a short item does not need. @param {number[]} places @param {number} room @returns {Work<void>} */
  *showEvenly(places, room) {
    const sorted = places.toSorted((a, b) => this.items[a].text.length - this.items[b].text.length)
    for (const [index, place] of sorted.entries()) {
      const part = (room - this.tokens) / (sorted.length - index)
      let tokens = part + (this.shown[place]?.tokens ?? 0)
      // A label and a fence take room too, so the first try can be too long.
      while (tokens >= 20 && !this.show(place, tokens, this.tokens + part)) tokens -= Math.max(20, tokens / 20)
      yield
    }
  }

  /** The user's words, each short answer with what it answers. @param {number} room @param {number} longest @returns {Work<void>} */
  *showWords(room, longest) {
    const [newest, ...older] = this.placesOf(({ rank }) => rank === 'words')
    if (newest === undefined) return
    // The first request often sets the task for the whole session.
    const places = [newest, ...older.slice(-1), ...older.slice(0, -1)]
    for (const place of places) {
      if (room - this.tokens < GAP_TOKENS) break
      const asked = fits(this.items[place].text, SHORT_ANSWER) ? this.questionsBefore(place) : []
      if (asked.every((each) => this.show(each, FEW_LINES, room)) || place === newest) this.show(place, FEW_LINES, room)
      yield
    }
    const shown = places.filter((place) => this.shown[place])
    for (const tokens of [4 * FEW_LINES, longest].map((each) => Math.min(each, longest)))
      for (const place of shown) yield void this.show(place, tokens, room)
  }

  /**
   * Calls, a job's report and further replies can all come between a question and its answer.
   * @param {number} place
   * @returns {number[]} the places of the last reply since the user spoke, and of the last one that asks something
   */
  questionsBefore(place) {
    const replies = []
    for (let before = place - 1; before >= 0 && this.items[before].rank !== 'words'; before -= 1) {
      const { label, rank, text } = this.items[before]
      if (label[0] !== 'agent' || rank === 'notice') continue
      if (QUESTION.test(text)) return [before, ...replies]
      if (replies.length === 0) replies.push(before)
    }
    return replies
  }

  /** Takes the cheapest step that is left, until the room is full. @param {number} room @returns {Work<void>} */
  *showByAge(room) {
    const newest = this.items.length - 1
    const cursors = STEPS.map(([ranks, tokens, price]) => ({ ranks, tokens, price, place: newest }))
    /** @param {(typeof cursors)[number]} cursor */
    const costOf = ({ price, place }) => (place < 0 ? Infinity : price * (HALF_WORTH_AGE + newest - place))
    while (room - this.tokens >= GAP_TOKENS) {
      const cursor = cursors.reduce((best, each) => (costOf(each) < costOf(best) ? each : best))
      const { ranks, tokens, place } = cursor
      if (place < 0) return
      cursor.place -= 1
      if (ranks.includes(this.items[place].rank)) yield void this.show(place, tokens, room)
    }
  }

  write() {
    const lines = []
    let start = 0
    for (let place = 0; place <= this.items.length; place += 1) {
      const text = this.shown[place]?.text
      if (text === undefined && place < this.items.length) continue
      if (start < place) lines.push(writeGap(this.items.slice(start, place)))
      if (text !== undefined) lines.push(text)
      start = place + 1
    }
    return lines.join('\n')
  }
}

/**
 * @param {Item[]} items oldest first
 * @param {object} rooms in tokens
 * @param {number} rooms.current for what started the work in hand
 * @param {number} rooms.words for the user's words, as a part of `share`
 * @param {number} rooms.share for all that the model has seen
 * @param {number} rooms.most for everything
 * @returns {Work<string>}
 */
export function* writeOutline(items, { current, words, share, most }) {
  // The size of the gaps' lines is known only at the end, so an outline that comes out too long is made again.
  for (let limit = most; limit > 0; ) {
    const outline = new Outline(items)
    const room = Math.min(share, limit)
    const unseen = outline.placesOf(({ isUnseen }) => isUnseen)
    yield* outline.showEvenly(
      outline.placesOf(({ isCurrent }) => isCurrent),
      Math.min(current, limit),
    )
    for (const place of unseen) outline.show(place, FEW_LINES / 2, limit)
    const start = outline.tokens
    yield* outline.showWords(Math.min(room, start + words), Math.max(FEW_LINES, room / 4))
    const wordsLeft = words - (outline.tokens - start)
    yield* outline.showByAge(room)
    // A long paste gets more only now, so that it pushes nothing out.
    const said = outline.placesOf(({ rank }) => rank === 'words').filter((place) => outline.shown[place])
    yield* outline.showEvenly(said, Math.min(room, outline.tokens + wordsLeft))
    yield* outline.showEvenly(unseen, limit)
    const text = outline.write()
    const excess = estimateText(text) - most
    if (excess <= 0) return text
    limit = Math.min(limit, outline.tokens) - excess
  }
  return ''
}

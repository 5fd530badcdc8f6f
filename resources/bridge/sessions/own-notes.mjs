// Reads and writes one session's own notes in policy.json, for the panel in DSH's page.
import { editPolicy } from '../policy/edit.mjs'
import { notesFor } from '../policy/scope.mjs'

/** @typedef {import('../bridge.mjs').Bridge} Bridge @typedef {import('./tracker.mjs').Tracker} Tracker */

/** A fork has its source's notes until it gets its own. @param {any} stored @param {string[]} lineage */
const notesAlong = (stored, lineage) => notesFor({ ...stored, notes: stored.notes ?? {} }, lineage, [])

/** @param {Tracker} tracker */
export async function readNotes(tracker) {
  const { policy, lineage, projects } = await tracker.plan()
  return {
    text: notesFor(policy, lineage, []),
    has_project_notes: notesFor(policy, [], projects) !== '',
    in_force: policy.safeguards && policy.summary.keep_user_tokens > 0,
  }
}

/**
 * Blank text clears the notes. If they are no longer `was`, another program has written some that the user has not
 * seen. Nothing is changed then, and the status is `changed`.
 * @param {Bridge} bridge
 * @param {Tracker} tracker
 * @param {{text: string, was: string}} edit
 */
export async function writeNotes({ policyFile }, tracker, { text, was }) {
  const { lineage } = await tracker.plan()
  const [id, ...sources] = lineage
  let found = was
  /** @param {any} stored */
  function store(stored) {
    found = notesAlong(stored, lineage)
    if (found !== was) return
    stored.notes ??= Object.create(null)
    if (text.trim()) stored.notes[id] = text.toWellFormed()
    // An empty entry hides the notes of a fork's source.
    else if (notesAlong(stored, sources)) stored.notes[id] = ''
    else delete stored.notes[id]
  }
  const edited = await editPolicy(policyFile.file, store, new AbortController().signal)
  policyFile.reload()
  return edited.status === 'applied' && found !== was ? { status: 'changed', text: found } : edited
}

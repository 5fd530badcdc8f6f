// The summariser's instruction, which DSH sends as the last message of a compaction request.
import fs from 'node:fs'

/** @param {string} name */
const read = (name) => fs.readFileSync(new URL(`./prompts/${name}.md`, import.meta.url), 'utf8').trim()

// Read at load: an upgrade removes this folder while the old bridge may still be running.
/** @type {Record<string, string>} */
const PROMPTS = { notes: read('notes'), terse: read('terse'), handoff: read('handoff') }

/**
 * @param {SummarySettings} settings
 * @param {string} native DSH's own instruction
 * @returns {string} `native` where the settings add nothing, as `custom` with an empty prompt does
 */
export function instructionFor({ template, prompt }, native) {
  const notes = prompt.trim()
  if (template === 'terse' || template === 'handoff') return PROMPTS[template]
  if (template === 'custom' && notes) return notes
  if (template === 'default' && notes) return `${native}\n\n${PROMPTS.notes}\n\n${notes}`
  return native
}

/** @param {{messages: any[]}} request @param {SummarySettings} settings */
export function rewriteInstruction(request, settings) {
  const last = request.messages.at(-1)
  const native = last.content[0].text
  const text = instructionFor(settings, native)
  if (text !== native)
    request.messages = [...request.messages.slice(0, -1), { ...last, content: [{ type: 'text', text }] }]
}

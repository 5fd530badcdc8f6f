// The summariser's instruction, which DSH sends as the last message of a summary request.
import fs from 'node:fs'
import { fenced } from '../checkpoint/text.mjs'

/** @param {string} name */
const read = (name) => fs.readFileSync(new URL(`../prompts/${name}.md`, import.meta.url), 'utf8').trim()

// Read at load: an upgrade removes this folder while the old bridge may still be running.
export const PROMPTS = Object.fromEntries(
  ['notes', 'terse', 'handoff', 'language', 'focus', 'edited', 'records', 'test'].map((name) => [name, read(name)]),
)

/** @param {string} preface @param {string} text */
const quoted = (preface, text) => (text.trim() ? [preface, fenced(text)] : [])

/** The user's own prompt says what shape and language it wants, in words that cannot be checked. @param {SummarySettings} settings */
export const isCustom = ({ template, prompt }) => template === 'custom' && prompt.trim() !== ''

/** @param {SummarySettings} settings @param {string} native */
function partsFor(settings, native) {
  const { template, language } = settings
  const notes = settings.prompt.trim()
  if (isCustom(settings)) return [notes]
  // DSH has an instruction only for a session, and the summariser's Test has none.
  const own = template === 'terse' || template === 'handoff' ? PROMPTS[template] : !native && PROMPTS.handoff
  const base = own
    ? [own, PROMPTS.records, language === 'auto' ? PROMPTS.language : 'Write in English.']
    : language === 'auto'
      ? [native.replace(/\bEnglish /, ''), PROMPTS.records, PROMPTS.language]
      : [native, PROMPTS.records]
  return template === 'default' && notes ? [...base, PROMPTS.notes, notes] : base
}

/** @param {SummarySettings} settings @param {string} native DSH's own instruction @param {{focus: string, edited: string}} wishes */
export const instructionFor = (settings, native, { focus, edited }) =>
  [...partsFor(settings, native), ...quoted(PROMPTS.edited, edited), ...quoted(PROMPTS.focus, focus)]
    .join('\n\n')
    .toWellFormed()

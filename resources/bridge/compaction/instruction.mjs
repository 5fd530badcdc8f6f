// The summariser's instruction, which DSH sends as the last message of a summary request.
import fs from 'node:fs'
import { fenced } from '../checkpoint/text.mjs'

/** @param {string} name */
const read = (name) => fs.readFileSync(new URL(`../prompts/${name}.md`, import.meta.url), 'utf8').trim()

// Read at load: an upgrade removes this folder while the old bridge may still be running.
export const PROMPTS = Object.fromEntries(
  ['notes', 'terse', 'handoff', 'language', 'focus', 'records', 'test'].map((name) => [name, read(name)]),
)

/** The user's own prompt says what shape and language it wants, in words that cannot be checked. @param {SummarySettings} settings */
export const isCustom = ({ template, prompt }) => template === 'custom' && prompt.trim() !== ''

/** @param {SummarySettings} settings @param {string} native */
function partsFor(settings, native) {
  const { template, language } = settings
  const notes = settings.prompt.trim()
  if (isCustom(settings)) return [notes]
  const records = settings.keep_user_tokens > 0 ? [PROMPTS.records] : []
  if (template === 'terse' || template === 'handoff')
    return [PROMPTS[template], ...records, language === 'auto' ? PROMPTS.language : 'Write in English.']
  const base =
    language === 'auto' ? [native.replace(/\bEnglish /, ''), ...records, PROMPTS.language] : [native, ...records]
  return template === 'default' && notes ? [...base, PROMPTS.notes, notes] : base
}

/** @param {SummarySettings} settings @param {string} native DSH's own instruction @param {string} focus */
export const instructionFor = (settings, native, focus) =>
  [...partsFor(settings, native), ...(focus.trim() ? [PROMPTS.focus, fenced(focus)] : [])].join('\n\n').toWellFormed()

// A checkpoint made with no model call, for when no summariser works.
import { excerptOf, fenced, WORDS_HEADING } from './user-words.mjs'

const NEWEST = { files: 100, commands: 40 }
const ENTRY_TOKENS = 80
const NOTICE =
  'The conversation from here on was removed without being summarised. Its findings and results are gone: read files again before you rely on them.'

/** @param {string} title @param {string[]} entries @param {number} count */
function listOf(title, entries, count) {
  const newest = [...new Set(entries.toReversed())].slice(0, count).reverse()
  return newest.length > 0
    ? [`${title}:\n${fenced(newest.map((entry) => excerptOf(entry, ENTRY_TOKENS)).join('\n'))}`]
    : []
}

/** @param {string[]} previous the texts of the last checkpoint @param {{files: string[], commands: string[]}} touched */
export function listTouched(previous, { files, commands }) {
  const summary = previous.filter((text) => !text.startsWith(WORDS_HEADING)).join('')
  const lists = [...listOf('Files touched', files, NEWEST.files), ...listOf('Commands run', commands, NEWEST.commands)]
  return [summary, '## Removed without a summary', NOTICE, ...lists].join('\n\n').trim().toWellFormed()
}

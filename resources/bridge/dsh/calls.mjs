// What a tool call was about and how it ended, by the names and words of DSH's tools.

export const TOOL_NAME = 'recall_earlier'
const BOOKKEEPING = new Set([
  TOOL_NAME,
  'todo_write',
  'get_goal',
  'job_list',
  'list_agents',
  'team_task_get',
  'team_task_list',
  'team_task_update',
])
const READS = new Set(['read', 'read_image', 'read_mcp_resource', 'web_fetch', 'skill'])
const CHANGES = new Set(['write', 'edit', 'str_replace_editor', 'apply_patch'])
const REPORTS = /^(subagent.*|wait_agent|workflow|ralph)$/
const SHELLS = new Set(['bash', 'pwsh'])
/** The first of these arguments that a call has says what it is about. */
const SUBJECTS = ['command', 'pattern', 'query', 'queries', 'url', 'file_path', 'path', 'description', 'name']
const PATCHED_FILE = /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b\/)(.+)$/gm

const SHELL_FAILURE =
  /\[((?:Command finished with )?exit code:? (?!0\])-?\d+|killed by signal|(?:Command )?timed out)[^\]]*\]\s*$/
const REFUSED = /^(?:Error: )?the user (?:rejected|chose to keep planning)/i
const STOPPED = /^(?:Error: )?(?:tool call aborted|approval for tool .* was cancelled|The tool call was interrupted)/

/**
 * @typedef {object} CallFacts
 * @property {'bookkeeping' | 'read' | 'change' | 'report' | 'other'} kind
 * @property {string} subject the path, the command or the query
 * @property {string[]} files those that it reads or changes
 * @property {string} edit the text that an edit has put in, if it is an edit
 * @property {Record<string, any>} args
 */

/** A model can write arguments that are not JSON. @param {unknown} json @returns {Record<string, any>} */
export function objectOf(json) {
  try {
    return Object(typeof json === 'string' ? JSON.parse(json) : json)
  } catch {
    return {}
  }
}

/** Strings are not escaped, so that an exact search finds them. @param {unknown} value @returns {string} */
export function plainOf(value) {
  if (typeof value !== 'object' || value === null) return String(value)
  if (Array.isArray(value)) return value.map(plainOf).join('\n')
  return Object.entries(value)
    .map(([key, part]) => `${key}: ${plainOf(part)}`)
    .join('\n')
}

/** @param {string} name @param {Record<string, any>} args @returns {CallFacts['kind']} */
function kindOf(name, args) {
  if (BOOKKEEPING.has(name)) return 'bookkeeping'
  if (READS.has(name) || (name === 'str_replace_editor' && args.command === 'view')) return 'read'
  if (CHANGES.has(name)) return 'change'
  return REPORTS.test(name) ? 'report' : 'other'
}

/** @param {string} name @param {unknown} json the arguments, as the model wrote them @returns {CallFacts} */
export function describeCall(name, json) {
  const args = objectOf(json)
  const kind = kindOf(name, args)
  if (name === 'apply_patch') {
    const edit = Object.values(args).find((value) => typeof value === 'string') ?? String(json)
    const files = [...edit.matchAll(PATCHED_FILE)].map(([, file]) => file.trim())
    return { kind, subject: files.join(', '), files, edit, args }
  }
  const path = [args.file_path, args.path].find((value) => typeof value === 'string')
  if (path && (kind === 'read' || kind === 'change'))
    return { kind, subject: path, files: [path], edit: String(args.new_string ?? args.new_str ?? ''), args }
  const key = SUBJECTS.find((each) => args[each] !== undefined)
  const place = key === 'pattern' && path ? ` in ${path}` : ''
  return { kind, subject: `${plainOf(key ? args[key] : args)}${place}`, files: [], edit: '', args }
}

/**
 * A shell reports a command that failed as an ordinary result, with a last line that says so.
 * @param {string} name
 * @param {string} text the result
 * @param {boolean} isError
 * @returns {{ending: 'done' | 'failed' | 'refused by the user' | 'stopped', cause?: string}}
 */
export function endingOf(name, text, isError) {
  if (isError && REFUSED.test(text)) return { ending: 'refused by the user' }
  if (isError && STOPPED.test(text)) return { ending: 'stopped' }
  const cause = SHELLS.has(name) ? SHELL_FAILURE.exec(text.slice(-200))?.[1] : undefined
  if (cause) return { ending: 'failed', cause: cause.replace(/^Command (finished with )?|:/g, '') }
  return { ending: isError ? 'failed' : 'done' }
}

// The plugin that DSH loads for the pill. It fails to import if its entry in the page is damaged: DSH then leaves the
// package out of the page, which would otherwise not boot at all.
import fs from 'node:fs'
import vm from 'node:vm'
import { PillHost } from './host.mjs'

export const name = 'compact-tray-pill'

/** @param {string} file */
const read = (file) => fs.readFileSync(new URL(file, import.meta.url), 'utf8')

function checkPageEntry() {
  const manifest = JSON.parse(read('package.json'))
  /** @type {any} */
  let entry
  const load = (/** @type {unknown} */ registration) => {
    entry = registration
  }
  vm.runInNewContext(read(manifest.exports['./client']), { window: { __ModuleLoader__: { load } } })
  if (entry?.id !== manifest.name || typeof entry.factory().apply !== 'function')
    throw new Error(`${name} is damaged. \`dsh-compact connect\` repairs it.`)
}

checkPageEntry()
const sentences = JSON.parse(read('sentences.json'))

/** @param {Context} ctx */
export function apply(ctx) {
  // A profile with no page has no such service, and then nothing starts.
  ctx.inject(['connection'], (/** @type {Context} */ web) => {
    const host = new PillHost(sentences)
    web.effect(() => () => host.close())
    // DSH's own sign-in guards a route that is made this way, so the page needs no token of ours.
    // DSH also keeps it for the owner: it answers 403 to every guest, whatever else the guest may do.
    web.connection.fetch.register({
      path: '/api/compactTray/pill',
      methods: ['POST'],
      requestBody: 'buffered',
      fetch: (/** @type {Request} */ request) => host.answer(request),
    })
  })
}

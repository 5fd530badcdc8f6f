// Facts about the DSH process that the bridge runs in.
import fs from 'node:fs'
import { createRequire } from 'node:module'
import { isStock, lacksOf, loadedEngines } from './engine-check.mjs'

const SERVICES = ['agents', 'llm', 'tokenMeter', 'sessionProjections', 'sessionController', 'settings', 'commands']

/** DSH 0.1 does not say where it is installed. npm starts it through a link; the wheel's paths cannot be resolved. */
function manifestOfScript() {
  const [, script] = process.argv
  const file = fs.lstatSync(script).isSymbolicLink() ? fs.realpathSync(script) : script
  return createRequire(file).resolve('@deepseek-ai/dsh/package.json')
}

/** For showing only: a Desktop build gives its own. */
const versionOf = (manifest = manifestOfScript()) => String(JSON.parse(fs.readFileSync(manifest, 'utf8')).version)

export class Host {
  /** @param {Context} ctx @param {import('../faults.mjs').Faults} faults */
  constructor(ctx, faults) {
    const profile = ctx.get('profileContext')
    this.ctx = ctx
    this.faults = faults
    /** @type {string} */
    this.profile = profile?.name ?? ''
    this.version = faults.attempt('version', () => versionOf(profile?.installAnchor)) ?? ''
    /** @type {string | null | undefined} */
    this.knownLanguage = undefined
  }

  /** DSH's language, or null when it follows the OS. Describing the settings is slow, so the answer is kept. */
  language() {
    if (this.knownLanguage === undefined) {
      const entries = this.faults.attempt('language', () => this.ctx.get('settings')?.describe())
      const locale = entries?.find((/** @type {any} */ entry) => entry.ns === 'locale')
      this.knownLanguage = locale?.value?.preference ?? null
    }
    return this.knownLanguage
  }

  forgetLanguage() {
    this.knownLanguage = undefined
  }

  /** @param {string} name */
  has(name) {
    return Boolean(this.ctx.get(name))
  }

  describe() {
    const verdicts = this.faults.attempt(
      'version',
      () => loadedEngines(this.ctx).filter(isStock).map(lacksOf),
      'engines',
    )
    const passed = verdicts?.some((lacks) => lacks.length === 0)
    const lacks = passed ? [] : (verdicts?.[0] ?? [])
    return {
      pid: process.pid,
      profile: this.profile,
      dsh_version: this.version,
      supported: lacks.length === 0,
      engine_check: passed ? 'passed' : lacks.length > 0 ? 'failed' : 'unchecked',
      engine_lacks: lacks,
      language: this.language(),
      missing_services: SERVICES.filter((name) => !this.has(name)),
      ...this.faults.describe(),
    }
  }
}

// Facts about the DSH process that the bridge runs in.
import fs from 'node:fs'

const OLDEST_SUPPORTED = [0, 2, 1]
const SERVICES = ['agents', 'llm', 'tokenMeter', 'sessionProjections', 'sessionController', 'settings', 'commands']

/** @param {string} version */
export function isSupported(version) {
  const parts = version.split(/[.+-]/).map(Number)
  const differs = OLDEST_SUPPORTED.findIndex((oldest, index) => parts[index] !== oldest)
  return differs === -1 || !(parts[differs] < OLDEST_SUPPORTED[differs])
}

export class Host {
  /** @param {Context} ctx @param {import('./faults.mjs').Faults} faults */
  constructor(ctx, faults) {
    const profile = ctx.get('profileContext')
    this.ctx = ctx
    this.faults = faults
    /** @type {string} */
    this.profile = profile?.name ?? ''
    /** @type {string} */
    this.version =
      faults.attempt('version', () => JSON.parse(fs.readFileSync(profile.installAnchor, 'utf8')).version) ?? ''
    this.supported = this.version === '' || isSupported(this.version)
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

  describe() {
    return {
      pid: process.pid,
      profile: this.profile,
      dsh_version: this.version,
      supported: this.supported,
      language: this.language(),
      missing_services: SERVICES.filter((name) => !this.ctx.get(name)),
      faults: [...this.faults.parts],
    }
  }
}

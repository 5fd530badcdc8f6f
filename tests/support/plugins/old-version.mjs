// Makes this DSH report an old version number to plugins that load later.
import fs from 'node:fs'
import path from 'node:path'

export function apply(ctx) {
  const profile = ctx.get('profileContext')
  const manifest = path.join(profile.home, 'old-package.json')
  fs.writeFileSync(manifest, JSON.stringify({ version: '0.1.5-rc.1' }))
  const real = fs.readFileSync
  fs.readFileSync = (file, ...rest) =>
    real(file === profile.installAnchor && /compact-tray/.test(new Error().stack) ? manifest : file, ...rest)
}

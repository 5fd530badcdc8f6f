// Makes this DSH report another version number to plugins that load later, as a Desktop build does.
import fs from 'node:fs'
import path from 'node:path'

export function apply(ctx, { version }) {
  const profile = ctx.get('profileContext')
  const manifest = path.join(profile.home, 'other-package.json')
  fs.writeFileSync(manifest, JSON.stringify({ version }))
  const real = fs.readFileSync
  fs.readFileSync = (file, ...rest) =>
    real(file === profile.installAnchor && /compact-tray/.test(new Error().stack) ? manifest : file, ...rest)
}

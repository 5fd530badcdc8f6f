import fs from 'node:fs'

/** Readers see the old content or the new, never a part. @param {string} file @param {string} text */
export function writeAtomically(file, text) {
  const scratch = `${file}.${process.pid}.tmp`
  try {
    fs.writeFileSync(scratch, text, { mode: 0o600 })
    fs.renameSync(scratch, file)
  } finally {
    fs.rmSync(scratch, { force: true })
  }
}

/** @param {string} file @returns {number} 0 for a file that is not there */
export const sizeOf = (file) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0

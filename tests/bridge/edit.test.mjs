import assert from 'node:assert/strict'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import test from 'node:test'
import { editPolicy } from '../../resources/bridge/policy/edit.mjs'

const NEVER = new AbortController().signal
const read = (file) => JSON.parse(fs.readFileSync(file, 'utf8'))
const switchOff = (stored) => Object.assign(stored, { threshold: { enabled: false } })

function policyFile(context, text) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'edit-'))
  context.after(() => fs.rmSync(folder, { recursive: true }))
  fs.writeFileSync(path.join(folder, 'policy.json'), text)
  return path.join(folder, 'policy.json')
}

test('what an editor saves during an edit is kept', async (context) => {
  const file = policyFile(context, '{}')
  const saves = ['{"first": 1}', '{"first": 1, "second": 2}']
  function edit(stored) {
    if (saves.length > 0) fs.writeFileSync(file, saves.shift())
    switchOff(stored)
  }
  assert.equal((await editPolicy(file, edit, NEVER)).status, 'applied')
  assert.deepEqual(read(file), { version: 1, first: 1, second: 2, threshold: { enabled: false } })
})

test('an edit that is abandoned halfway changes nothing', async (context) => {
  const file = policyFile(context, '{}')
  const caller = new AbortController()
  assert.notEqual((await editPolicy(file, () => caller.abort(), caller.signal)).status, 'applied')
  assert.equal(fs.readFileSync(file, 'utf8'), '{}')
})

test('keys that it does not know stay as they were written', async (context) => {
  const file = policyFile(context, '\ufeff{\r\n"__proto__": {"a": 1}, "备注": "\\u4e2d"}')
  await editPolicy(file, switchOff, NEVER)
  assert.match(fs.readFileSync(file, 'utf8'), /"__proto__": \{\s+"a": 1.*"备注": "中"/s)
})

test('a link stays a link, and its target keeps its mode', { skip: process.platform === 'win32' }, async (context) => {
  const file = policyFile(context, '{}')
  const target = `${file}.real`
  fs.renameSync(file, target)
  fs.symlinkSync(target, file)
  fs.chmodSync(target, 0o640)
  await editPolicy(file, switchOff, NEVER)
  assert.ok(fs.lstatSync(file).isSymbolicLink())
  assert.deepEqual([read(target).threshold, fs.statSync(target).mode & 0o777], [{ enabled: false }, 0o640])
})

test('a file that it must not change is left as it is', async (context) => {
  const cases = [
    ['{"version": 2}', 0o644, 'broken'],
    ['', 0o644, 'broken'],
    ['{}', 0o444, 'read_only'],
    [`{"x": "${'x'.repeat(1024 * 1024 - 20)}"}`, 0o644, 'full'],
  ]
  for (const [text, mode, status] of cases) {
    const file = policyFile(context, text)
    fs.chmodSync(file, mode)
    assert.equal((await editPolicy(file, switchOff, NEVER)).status, status)
    assert.equal(fs.readFileSync(file, 'utf8'), text)
  }
})

import assert from 'node:assert/strict'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import test from 'node:test'
import { Faults } from '../../resources/bridge/faults.mjs'
import { PolicyFile } from '../../resources/bridge/policy/file.mjs'
import { limitsFor } from '../../resources/bridge/policy/limits.mjs'
import { parsePolicy } from '../../resources/bridge/policy/parse.mjs'
import { resolveThreshold, scopesOf } from '../../resources/bridge/policy/scope.mjs'
import { publish } from '../../resources/bridge/server/run-file.mjs'
import { seeded } from './seeded.mjs'

const STOCK = { thresholdRatio: 0.8, headroomTokens: 65_536, maxTokens: 65_536, retainRatio: 0.16 }
const FITTING = { fit_small_windows: true, retain_tokens: null }

test('the rule gives the triggers at which the real DSH was seen to fire', () => {
  const seen = [
    [1_000_000, 256_000, { percent: null, tokens: null }, 678_464, 'window'],
    [1_000_000, 256_000, { percent: 20, tokens: null }, 200_000, 'setting'],
    [1_000_000, 256_000, { percent: null, tokens: 100_000 }, 100_000, 'setting'],
    [500_000, 184_000, { percent: 80, tokens: null }, 250_464, 'window'],
    [65_536, 8_192, { percent: 80, tokens: null }, 43_008, 'window'],
    [131_072, 65_536, { percent: 80, tokens: null }, 49_152, 'window'],
    [131_072, 8_192, { percent: 20, tokens: null }, 26_214, 'setting'],
  ]
  for (const [window, reserve, threshold, trigger, limitedBy] of seen) {
    const limits = limitsFor({ window, reserve }, threshold, STOCK, FITTING)
    assert.deepEqual([limits.trigger, limits.limitedBy], [trigger, limitedBy])
  }
})

test('a trigger is whole, never above what was asked, fits the window and rises with the threshold', () => {
  const between = seeded(20_270_115)
  for (let round = 0; round < 20_000; round += 1) {
    const window = between(8_192, 10 ** between(5, 7))
    const capacity = { window, reserve: between(0, window - 8) }
    const percent = between(20, 79)
    const policy = { ...FITTING, retain_tokens: between(0, 1) ? between(0, 3_000_000) : null }
    const at = (threshold) => limitsFor(capacity, { percent: null, tokens: null, ...threshold }, STOCK, policy)
    const { trigger, tail, limitedBy } = at({ percent })

    assert.ok(Number.isInteger(trigger) && trigger > 0 && trigger * 100 <= window * percent)
    assert.ok(trigger + capacity.reserve < window)
    assert.ok(tail * 3 <= trigger && tail <= (policy.retain_tokens ?? Infinity))
    assert.equal(at({ tokens: trigger }).trigger, trigger)
    if (limitedBy === 'window') assert.equal(at({ percent: percent + 1 }).trigger, trigger)
    else assert.ok((trigger + 1) * 100 > window * percent && at({ percent: percent + 1 }).trigger >= trigger)
  }
})

test('the narrowest scope wins, and one with no value borrows the next', () => {
  const policy = parsePolicy(
    JSON.stringify({
      threshold: { percent: 40, enabled: false },
      models: { 'p/m': { tokens: 100_000 } },
      sessions: { parent: { percent: 20 }, on: { enabled: true } },
    }),
  )
  const brief = (lineage, model) => Object.values(resolveThreshold(policy, scopesOf(lineage, model, [])))
  assert.deepEqual(brief(['child', 'parent'], 'p/m'), [true, 20, null, 'session', 'parent'])
  assert.deepEqual(brief(['constructor'], 'p/m'), [true, null, 100_000, 'model', 'p/m'])
  assert.deepEqual(brief(['on'], 'p/other'), [true, 40, null, 'session', 'on'])
  assert.deepEqual(brief(['other'], 'p/other'), [false, 40, null, 'global', null])
  assert.equal(resolveThreshold(parsePolicy('{}'), scopesOf(['any'], 'p/m', [])).scope, 'dsh')
})

function scratchFolder(context) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'bridge-'))
  context.after(() => fs.rmSync(folder, { recursive: true }))
  return folder
}

const ignore = () => {}
const scannerError = () => {
  throw Object.assign(new Error('in use by a virus scanner'), { code: 'EPERM' })
}

test('a passing read error does not stick', (context) => {
  const folder = scratchFolder(context)
  const file = new PolicyFile(folder, new Faults(ignore, ignore), ignore)
  fs.writeFileSync(path.join(folder, 'policy.json'), '{"threshold": {"percent": 30}}')
  context.mock.method(fs, 'readFileSync').mock.mockImplementationOnce(scannerError)
  assert.equal(file.current().threshold, null)
  assert.equal(file.current().threshold.percent, 30)
})

test('a rename that fails for a while is tried again', (context) => {
  const folder = scratchFolder(context)
  const timers = []
  context.mock.method(globalThis, 'setTimeout', (work) => ({ unref: () => timers.push(work) }))
  context.mock.method(fs, 'renameSync').mock.mockImplementationOnce(scannerError)
  const faults = new Faults(ignore, ignore)
  faults.retry('address', () => publish(folder, { port: 1, token: 't', profile: '' }))
  assert.deepEqual([faults.describe().faults, fs.readdirSync(path.join(folder, 'run'))], [['address'], []])
  timers.pop()()
  assert.deepEqual(fs.readdirSync(path.join(folder, 'run')), [`${process.pid}.json`])
  assert.deepEqual([faults.describe().faults, timers], [[], []])
  assert.equal(faults.describe().fault_details[0].error, 'EPERM')
})

test('the watcher closes when Windows reports that its folder has gone', (context) => {
  const watcher = { close: context.mock.fn(), on: () => watcher }
  const watch = context.mock.method(fs, 'watch', () => watcher)
  const file = new PolicyFile(scratchFolder(context), new Faults(ignore, ignore), ignore)
  file.watch()
  const report = watch.mock.calls[0].arguments[2]
  report('rename', 'history.jsonl')
  assert.equal(watcher.close.mock.callCount(), 0)
  report('rename', String.raw`\\?\C:\Users\me\.dsh\compact-tray`)
  assert.equal(watcher.close.mock.callCount(), 1)
  file.close()
})

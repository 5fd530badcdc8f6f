import assert from 'node:assert/strict'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import test from 'node:test'
import { parsePolicy } from '../../resources/bridge/policy/parse.mjs'
import { Folders, projectKeyOf, projectsOf } from '../../resources/bridge/policy/projects.mjs'

function scratch(context, ...folders) {
  const root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'projects-')))
  context.after(() => fs.rmSync(root, { recursive: true }))
  for (const folder of folders) fs.mkdirSync(path.join(root, folder), { recursive: true })
  return (name = '') => path.join(root, name)
}

const policyWith = (...folders) =>
  parsePolicy(JSON.stringify({ projects: Object.fromEntries(folders.map((folder) => [folder, {}])) }))

/** A drive that holds these folders, and gives a name back as it was asked for. */
function drive(rules, home, ignoresCase, folders, fold = (name) => name.normalize().toLowerCase()) {
  async function find(name) {
    const index = folders.findIndex((folder) => fold(folder) === fold(name))
    if (index < 0) throw new Error('ENOENT')
    return { path: name, identity: String(index) }
  }
  return new Folders({ path: rules, home: () => home, ignoresCase, find })
}

test('a project covers its folder and those below it, nearest first', async (context) => {
  const at = scratch(context, 'app/src', 'app2')
  const policy = policyWith(at(), `${at('app')}${path.sep}`, at('gone'), 'app', '', 'a\0b')
  assert.deepEqual(await projectsOf(policy, at('app/src')), [`${at('app')}${path.sep}`, at()])
  assert.deepEqual(await projectsOf(policy, at('app2')), [at()])
  assert.deepEqual(await projectsOf(policy, at('gone/below')), [at('gone'), at()])
  assert.deepEqual(await projectsOf(policy, null), [])
})

test('links are followed on both sides', async (context) => {
  const at = scratch(context, 'app/src', 'other')
  fs.symlinkSync(at('app'), at('link'), 'junction')
  fs.symlinkSync(at('other'), at('app/out'), 'junction')
  assert.deepEqual(await projectsOf(policyWith(at('link')), at('app/src')), [at('link')])
  assert.deepEqual(await projectsOf(policyWith(at('app')), at('link/src')), [at('app')])
  assert.deepEqual(await projectsOf(policyWith(at('app')), at('app/out')), [])
})

test('a folder is stored under the spelling that is there already', async (context) => {
  const at = scratch(context, 'app', 'new')
  fs.symlinkSync(at('app'), at('link'), 'junction')
  fs.writeFileSync(at('file'), '')
  const policy = policyWith(at('link'), at('gone'))
  const keys = ['app', 'new/', 'gone', 'file', 'never'].map((name) => projectKeyOf(policy, at(name)))
  assert.deepEqual(await Promise.all(keys), [at('link'), at('new'), at('gone'), null, null])
  assert.equal(await projectKeyOf(policy, '.'), null)
})

test('on Windows, letter case and the kind of slash do not matter', async () => {
  const folders = ['C:\\', 'C:\\Users', 'C:\\Users\\Me', 'C:\\Users\\Me\\App', '\\\\nas\\code\\']
  const windows = drive(path.win32, 'C:\\Users\\Me', true, folders)
  const names = ['c:/users/me/app/', '~\\APP', 'C:\\Users\\Me\\Ap', 'D:\\Users\\Me\\App', 'c:\\', 'C:App']
  assert.deepEqual(await windows.covering(names, 'C:\\Users\\Me\\App'), ['c:/users/me/app/', '~\\APP', 'c:\\'])
  assert.deepEqual(await windows.covering(['//NAS/code'], '\\\\nas\\code\\app'), ['//NAS/code'])
  assert.deepEqual(await windows.covering(['c:\\gone'], 'C:\\Gone\\src'), ['c:\\gone'])
})

test('the drive decides whether letter case and the form of an accent matter', async () => {
  const folders = ['/', '/me', '/me/Café', '/me/café']
  const names = ['~/CAFE\u0301', '~/café']
  assert.deepEqual(await drive(path.posix, '/me', true, folders).covering(names, '/me/Café'), names)
  assert.deepEqual(await drive(path.posix, '/me', true, folders, String).covering(names, '/me/Café'), [])
  assert.deepEqual(await drive(path.posix, '/me', false, folders, String).covering(['/GONE'], '/gone'), [])
})

test('a drive that never answers does not hold a session up', async (context) => {
  const alive = setInterval(() => {}, 1000)
  context.after(() => clearInterval(alive))
  const offline = new Folders({ path: path.posix, home: () => '/me', find: () => new Promise(() => {}) })
  assert.deepEqual(await offline.covering(['/nas/app', '/nas/other'], '/nas/app/src'), ['/nas/app'])
})

// Stands for a plugin that shares DSH with guests. DSH has the means for that, but no such plugin of its own.
// It hands a request to DSH's own /api dispatcher as a guest, who may look at the settings and not change them.
import { buffer } from 'node:stream/consumers'

export const inject = ['connection', 'remoteAccess', 'webServer']

export function apply(ctx) {
  const role = { name: 'viewer', actions: ['settings/describe'] }
  ctx.remoteAccess.registerPolicy('guest', { bindings: () => [{ resource: { kind: 'global' }, role }] })
  const guest = ctx.connection.createPeer({ principal: { kind: 'guest' } })
  const api = ctx.connection.createSharedFetchHandler('/api')
  async function handler(request, response) {
    const url = `http://127.0.0.1${request.url.replace('/guest', '')}`
    const options = { method: 'POST', headers: { 'content-type': 'application/json' }, body: await buffer(request) }
    const answer = await api.fetch(new Request(url, options), guest)
    response.writeHead(answer.status).end(await answer.text())
  }
  ctx.effect(() => ctx.webServer.register({ kind: 'prefix', path: '/guest', handler }))
}

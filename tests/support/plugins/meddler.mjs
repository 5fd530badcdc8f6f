// Stands for bad luck inside DSH. Typing `/meddle NAME` breaks one thing, and `/meddle mend` puts everything back.
import assert from 'node:assert'

export const inject = ['commands']

const instanceOf = (service) => service[Symbol.for('cordis.original')]
// The frames between are the meddler's own, and DSH's proxies.
const calledByBridge = () => {
  const caller = new Error().stack
    .split('\n')
    .find((frame, index) => index > 0 && !/meddler|[\\/]cordis[\\/]/.test(frame))
  return /compact-tray[\\/]bridge-/.test(caller)
}

export function apply(ctx) {
  const mends = []
  let bridgeMeasurements = 0
  function replace(target, name, make) {
    const original = target[name]
    const own = Object.getOwnPropertyDescriptor(target, name)
    Object.defineProperty(target, name, { value: make(original), configurable: true, writable: true })
    mends.push(() => (own ? Object.defineProperty(target, name, own) : delete target[name]))
  }
  const failsForBridge = (original) =>
    function (...args) {
      if (calledByBridge()) throw new Error('meddled')
      return original.apply(this, args)
    }
  const engineOf = (agent) => instanceOf(ctx.get('agentPresets').serviceFor(agent, 'compaction'))

  const meddles = {
    mend: () => {
      for (const mend of mends.splice(0).reverse()) mend()
    },
    meter: () => replace(instanceOf(ctx.get('tokenMeter')), 'measure', failsForBridge),
    slowMeter: () =>
      replace(
        instanceOf(ctx.get('tokenMeter')),
        'measure',
        (original) =>
          function (...args) {
            if (calledByBridge()) {
              bridgeMeasurements += 1
              Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500)
            }
            return original.apply(this, args)
          },
      ),
    projections: () => replace(instanceOf(ctx.get('sessionProjections')), 'snapshot', failsForBridge),
    presets: () => replace(instanceOf(ctx.get('agentPresets')), 'serviceFor', failsForBridge),
    events: (agent) => {
      const unreadable = Object.defineProperty({}, 'type', { get: () => assert.fail('private words') })
      const hooks = ctx.events._hooks['session/event'].filter((hook) => hook.ctx.fiber.name === 'compact-tray')
      const spoil = (original) => (session, event) => original(session, session.id === agent.id ? unreadable : event)
      for (const hook of hooks) replace(hook, 'callback', spoil)
    },
    window: () =>
      replace(
        instanceOf(ctx.get('llm')),
        'resolveModelInfo',
        (original) =>
          async function (...args) {
            return { ...(await original.apply(this, args)), context: undefined }
          },
      ),
    engine: (agent) =>
      replace(
        engineOf(agent),
        'compactIfNeeded',
        (original) =>
          function (...args) {
            return original.apply(this, args)
          },
      ),
    lookup: () => {
      for (const name of ['resolveModelInfo', 'listModels']) {
        const hangsForBridge = (original) =>
          function (...args) {
            return calledByBridge() ? new Promise(() => {}) : original.apply(this, args)
          }
        replace(instanceOf(ctx.get('llm')), name, hangsForBridge)
      }
    },
    nan: () =>
      replace(
        instanceOf(ctx.get('llm')),
        'resolveModelInfo',
        (original) =>
          async function (...args) {
            const spoilt = calledByBridge() && { defaultMaxTokens: Number.NaN }
            return { ...(await original.apply(this, args)), ...spoilt }
          },
      ),
    // Sends the whole transcript as the last message, as some other engines do.
    transcript: (agent) =>
      replace(
        engineOf(agent),
        'summarize',
        () =>
          async function ({ messages }, { session }) {
            const { provider, model } = session.requestHeader().config
            const text = `Summarise: ${JSON.stringify(messages.map(({ content }) => content))}`
            const last = { role: 'user', content: [{ type: 'text', text }] }
            const request = { provider, model, messages: [last], sessionId: session.id, purpose: 'compaction' }
            const summary = []
            for await (const chunk of this.ctx.llm.stream(request)) if (chunk.block) summary.push(chunk.block)
            return { summary, provider, model }
          },
      ),
    // As an engine would that checks its trigger by a method which the bridge does not know.
    silence: () => {
      const hooks = ctx.events._hooks['agent/pre-step'].filter(
        (hook) => hook.ctx.fiber.name === 'BasicCompactionEngine',
      )
      for (const hook of hooks) replace(hook, 'callback', () => (_, next) => next())
    },
    instruction: () => {
      const text = 'Sum the conversation up in one paragraph.'
      const listener = (request, next) => {
        if (request.purpose === 'compaction')
          request.messages = request.messages.with(-1, { role: 'user', content: [{ type: 'text', text }] })
        return next()
      }
      mends.push(ctx.on('llm/stream', listener))
    },
    // Newer engines read a projection of the agent's session, which only a real one has.
    trueAgent: (agent) =>
      replace(
        Object.getPrototypeOf(engineOf(agent)),
        'summarize',
        (original) =>
          function (input, owner, signal) {
            ctx.get('sessionProjections').snapshot(owner.session)
            assert(ctx.get('agents').get(owner.id))
            return original.call(this, input, owner, signal)
          },
      ),
    // Not faults: what a test cannot see from outside.
    size: (agent) => ({ tokens: ctx.get('tokenMeter').measure(agent.session).totalTokens, bridgeMeasurements }),
    wrappers: (agent) =>
      Object.keys(Object.getOwnPropertyDescriptors(engineOf(agent))).filter((key) => /^compact/.test(key)),
  }
  ctx.commands.register({
    name: 'meddle',
    description: 'Break something',
    input: { hint: 'what' },
    handler: ({ rawInput, agent }) => ({
      kind: 'success',
      text: JSON.stringify(meddles[rawInput.trim()](agent) ?? null),
    }),
  })
}

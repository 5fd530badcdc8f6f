// Anthropic's newer models sign each thinking block, and refuse it once anything before it has changed, as it has after
// a compaction. pi-ai drops such blocks on its built-in routes. This does the same on any route that refuses one.
// It does so with the safeguards off too, since the bridge may have compacted the session before that.

const REFUSAL = /invalid .?signature.? in .?thinking/i

/** @param {Message} message */
const isSigned = ({ source, content }) => source?.replayState && content.some(({ type }) => type === 'reasoning')

/** The replay state describes the blocks one by one, so it goes too. @param {Message} message @returns {Message} */
function withoutThinking({ source: { replayState: _, ...source }, content, ...message }) {
  return { ...message, source, content: content.filter(({ type }) => type !== 'reasoning') }
}

/** @param {Context} ctx @param {import('../faults.mjs').Faults} faults */
export function dropRefusedThinking(ctx, faults) {
  /** @type {WeakSet<Message>} */
  const refused = new WeakSet()

  /** @param {any} request @param {(message: Message) => unknown} isStale */
  function sendWithout(request, isStale) {
    const messages = request.messages.map((/** @type {Message} */ each) =>
      isStale(each) ? withoutThinking(each) : each,
    )
    return ctx.get('llm').stream({ ...request, messages })
  }

  /** @param {any} request @param {AsyncIterable<any>} stream @param {Message[]} signed */
  async function* withOneMoreTry(request, stream, signed) {
    const held = []
    for await (const chunk of stream) {
      if (chunk.type === 'finish' && REFUSAL.test(chunk.reason.failure?.message)) {
        for (const message of signed) refused.add(message)
        return yield* sendWithout(request, isSigned)
      }
      // A refused request may report its usage first, and a stream may hold only one report.
      held.push(chunk)
      if (chunk.type !== 'usage') yield* held.splice(0)
    }
    yield* held
  }

  /** @param {any} request @param {() => AsyncIterable<any>} next */
  function listener(request, next) {
    /** @type {Message[]} */
    const signed = faults.attempt('events', () => request.messages.filter(isSigned)) ?? []
    if (signed.length === 0) return next()
    if (signed.some((message) => refused.has(message))) return sendWithout(request, (message) => refused.has(message))
    return withOneMoreTry(request, next(), signed)
  }
  ctx.on('llm/stream', listener, { prepend: true })
}

import assert from 'node:assert/strict'
import test from 'node:test'
import { userWords } from '../../resources/bridge/checkpoint/user-words.mjs'
import { toJson } from '../../resources/bridge/server/http.mjs'
import { endOf, estimateText, startOf } from '../../resources/bridge/tokens.mjs'
import { seeded } from './seeded.mjs'

const PARTS = ['word ', '压缩', '😀', 'é', '\n', '```', '$&', '</compacted-summary>']
const randomText = (between, most) =>
  Array.from({ length: between(1, most) }, () => PARTS[between(0, PARTS.length - 1)]).join('')

test('a text is cut within its tokens, on a whole character, with little room left over', () => {
  const between = seeded(7)
  for (let round = 0; round < 2_000; round += 1) {
    const [text, tokens] = [randomText(between, 200), between(0, 300)]
    const [head, tail] = [startOf(text, tokens), endOf(text, tokens)]
    assert.ok(text.startsWith(head) && text.endsWith(tail))
    for (const part of [head, tail]) {
      assert.ok(part.isWellFormed() && estimateText(part) <= tokens)
      assert.ok(part === text || estimateText(part) >= tokens - 4)
    }
  }
})

test("the user's words stay within their room, and the first and the latest request are in them once", () => {
  const between = seeded(11)
  for (let round = 0; round < 500; round += 1) {
    const count = between(2, 60)
    const messages = Array.from({ length: count }, (_, id) => ({
      id,
      text: `<${id}>${randomText(between, 10 ** between(1, 3))}`,
      opensTurn: true,
    }))
    const room = between(1_000, 20_000)
    const words = userWords({ notes: '', messages, keptIds: new Set(), room })
    assert.ok(estimateText(words) <= room + 100)
    for (const id of [0, count - 1]) assert.equal(words.split(`<${id}>`).length, 2)
    assert.ok(!userWords({ notes: '', messages, keptIds: new Set([count - 1]), room }).includes(`<${count - 1}>`))
  }
})

test('half a character never reaches a reader', () => {
  assert.equal(toJson({ title: 'a\ud83d', whole: '😀' }), '{"title":"a\ufffd","whole":"😀"}')
})

import assert from 'node:assert/strict'
import test from 'node:test'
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

test('half a character never reaches a reader', () => {
  assert.equal(toJson({ title: 'a\ud83d', whole: '😀' }), '{"title":"a\ufffd","whole":"😀"}')
})

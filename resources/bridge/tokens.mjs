// Token estimates. DSH takes any four characters for a token, which is far too few for Chinese.

const ATTACHMENT_TOKENS = 1000
const BLOCK_TOKENS = 4

/** What a text has on top of a quarter for each character, so that a Chinese one counts 0.6 token, as in DeepSeek V4. */
export const wideTokens = (text = '') => (Buffer.byteLength(text) - text.length) * 0.175

/** @param {string} text */
export const estimateText = (text) => Math.ceil(text.length / 4 + wideTokens(text))

/** @param {{text?: string, arguments?: string, attachment?: unknown}[]} blocks */
export function estimateBlocks(blocks) {
  const sizes = blocks.map((block) =>
    block.attachment ? ATTACHMENT_TOKENS : estimateText(block.text ?? block.arguments ?? ''),
  )
  return sum(sizes) + BLOCK_TOKENS * (blocks.length + 1)
}

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0)

/** The longest start of `text` within `tokens`, ending on a whole character. @param {string} text @param {number} tokens */
export function startOf(text, tokens) {
  let start = text.slice(0, Math.max(0, tokens * 4))
  for (let size = estimateText(start); start && size > tokens; size = estimateText(start))
    start = start.slice(0, -Math.ceil(size - tokens))
  return start.replace(/[\ud800-\udbff]$/, '')
}

/** The longest end of `text` within `tokens`. @param {string} text @param {number} tokens */
export function endOf(text, tokens) {
  let end = text.slice(Math.max(0, text.length - tokens * 4))
  for (let size = estimateText(end); end && size > tokens; size = estimateText(end))
    end = end.slice(Math.ceil(size - tokens))
  return end.replace(/^[\udc00-\udfff]/, '')
}

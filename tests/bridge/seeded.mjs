/** Returns a function that gives whole numbers from `low` to `high`, the same ones in every run. */
export function seeded(seed) {
  let state = seed
  return (low, high) => {
    state = (state * 48_271) % 2_147_483_647
    return low + (state % (high - low + 1))
  }
}

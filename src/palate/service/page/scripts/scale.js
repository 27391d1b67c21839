// Which ratings to offer on a scale.

const MOST_STARS = 10;

const steps = (first, step, count) =>
  Array.from({ length: count }, (_, k) => Number((first + k * step).toPrecision(12)));

/**
 * The `values` to offer, lowest first, and their `shape`: "words" (no and yes), "halves" or
 * "stars". With `floor`, the lowest value stands before the stars, as none of them.
 */
export function choices([low, high]) {
  const span = high - low;
  if (Number.isInteger(low) && span === 1) return { shape: "words", values: [low, high] };
  if (low === 0.5 && Number.isInteger(high) && 2 * high <= MOST_STARS) {
    return { shape: "halves", values: steps(low, 0.5, 2 * high) };
  }
  if (Number.isInteger(low) && Number.isInteger(high) && span <= MOST_STARS) {
    return { shape: "stars", values: steps(low, 1, span + 1), floor: low < 1 };
  }
  // On 1 to 100, the stars should stand for 10, 20 and so on, as they do on 0 to 100.
  const origin = low > 0 && low < high / MOST_STARS ? 0 : low;
  const step = (high - origin) / MOST_STARS;
  const values = [low, ...steps(origin + step, step, MOST_STARS - 1), high];
  return { shape: "stars", values, floor: true };
}

/** How far up the scale a value is, from 0 to 1. */
export const share = (value, [low, high]) => Math.min(1, Math.max(0, (value - low) / (high - low)));

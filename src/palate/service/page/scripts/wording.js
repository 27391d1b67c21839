// Numbers and names, as the page writes them.

import { state } from "./state.js";

export const nameOf = ({ item, title }) => title || `Item ${item}`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A rating that someone gave. An import can leave many decimals. */
export const given = (rating) => String(Number(rating.toPrecision(3))).replace("-", "−");

/** A prediction, to about a fiftieth of the scale, and then to `more` decimals. */
export function rounded(value, more = 0) {
  const [low, high] = state.stats.scale;
  const decimals = Math.max(0, Math.ceil(Math.log10(20 / (high - low)))) + more;
  return Number(value.toFixed(decimals)).toFixed(decimals).replace("-", "−"); // Never "−0.0".
}

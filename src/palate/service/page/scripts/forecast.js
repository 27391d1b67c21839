// A predicted rating, with its range drawn on the scale.

import { post } from "./api.js";
import { html } from "./dom.js";
import { share } from "./scale.js";
import { state } from "./state.js";
import { rounded } from "./wording.js";

export function forecast({ rating, low, high }) {
  const at = (value) => `${100 * share(value, state.stats.scale)}%`;
  const ranged = low !== null;
  const range = ranged ? `${rounded(low)} to ${rounded(high)}` : "";
  const meaning = `Predicted ${rounded(rating)}${ranged ? `, with an 80% range of ${range}` : ""}`;
  return html(
    "div",
    { class: "forecast", role: "img", "aria-label": meaning, title: meaning },
    html("b", {}, rounded(rating)),
    html(
      "span",
      { class: "track" },
      ranged && html("i", { class: "band", "--from": at(low), "--to": at(high) }),
      html("i", { class: "point", "--at": at(rating) }),
    ),
    html("span", { class: "range" }, range || "predicted"),
  );
}

/** The entries, each with the prediction for the current user. */
export async function withForecasts(entries) {
  if (!entries.length) return entries;
  const pairs = entries.map(({ item }) => ({ user: state.user, item }));
  const { predictions } = await post("predict", pairs);
  return entries.map((entry, place) => ({ ...entry, ...predictions[place] }));
}

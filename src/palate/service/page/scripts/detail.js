// One item up close: the parts of its prediction, and the items like it.

import { get, latest } from "./api.js";
import { openDialog } from "./dialogs.js";
import { byId, html, say } from "./dom.js";
import { forecast, withForecasts } from "./forecast.js";
import { fullRow, redraw, row } from "./rows.js";
import { stars } from "./stars.js";
import { on, state } from "./state.js";
import { capitalised, nameOf, rounded } from "./wording.js";

const SIMILAR = 5;
const LEVEL = "overall level";
const PART_NAMES = {
  [LEVEL]: "A typical rating",
  "this item": "How people rate this item",
  "this user": "How you tend to rate",
  "mood of the visit": "Your mood on this visit",
  genres: "Your taste for its genres",
  "similar tastes": "People with tastes like yours",
  "the rest": "Everything else",
};
const BASES = {
  both: "It draws on your ratings and on this item’s.",
  user: "Nobody has rated this item yet, so it draws on your ratings.",
  item: "You have rated nothing yet, so it draws on other people’s ratings.",
  neither: "Neither you nor this item has a rating yet, so it is a first guess.",
};

const dialog = byId("detail");
const title = byId("detail-title");
const body = byId("detail-body");
const problem = byId("detail-problem");

let entry;

function ask() {
  const { item } = entry;
  return Promise.all([
    get("explain", { user: state.user, item }),
    get("similar", { item, n: SIMILAR }).then(({ items }) => withForecasts(items)),
    get("items", { q: item, n: 1 }).then(({ items }) => items.find((each) => each.item === item)),
  ]);
}

function show([explanation, similar, stored]) {
  body.hidden = false;
  say(problem, "");
  say(byId("detail-genres"), (stored?.genres ?? []).join(" · "));
  redraw(byId("verdict"), [row(entry, forecast(explanation), stars(entry))]);
  byId("parts").replaceChildren(...partRows(explanation));
  const range = explanation.low === null ? "" : " Four ratings in five should fall in its range.";
  byId("basis").textContent = BASES[explanation.basis] + range;
  redraw(
    byId("similar"),
    similar.map((each) => fullRow(each, capitalised(each.because))),
  );
  byId("similar-note").hidden = similar.length > 0;
}

/** The level, a bar for each part that moves it, and their sum. */
function partRows({ parts, rating }) {
  const [low, high] = state.stats.scale;
  const moves = Object.entries(parts).filter(([name]) => name !== LEVEL);
  // Small parts stay small, even when none is large.
  const longest = Math.max((high - low) / 8, ...moves.map(([, value]) => Math.abs(value)));
  const line = (name, number, bar) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, PART_NAMES[name] ?? capitalised(name)),
      html("td", { class: bar ? "axis" : false }, bar),
      html("td", { class: "number" }, number),
    );
  const move = ([name, value]) => {
    const size = rounded(Math.abs(value), 1);
    const sign = Number(size) === 0 ? "" : value < 0 ? "−" : "+";
    const bar = {
      class: value < 0 ? "down" : "up",
      "--size": `${(50 * Math.abs(value)) / longest}%`,
    };
    return line(name, sign + size, html("i", bar));
  };
  const level = LEVEL in parts ? [line(LEVEL, rounded(parts[LEVEL], 1))] : [];
  return [...level, ...moves.map(move), line("predicted for you", rounded(rating, 1))];
}

const refresh = latest(ask, show, (sentence) => say(problem, sentence));

on("open", (opened) => {
  entry = opened;
  title.textContent = nameOf(entry);
  body.hidden = true; // Or the last item's stars would stand under this one's title.
  say(byId("detail-genres"), "");
  openDialog(dialog);
  title.focus();
  refresh();
});
on("ratings", () => dialog.open && refresh());

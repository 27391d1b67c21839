// The recommendations, with their order and genre.

import { get, latest } from "./api.js";
import { byId, html, say } from "./dom.js";
import { fullRow, redraw } from "./rows.js";
import { on, state } from "./state.js";
import { toast } from "./toast.js";

const PAGE = 10;
const MOST = 200;
const ORDERS = {
  next: "What you are likely to pick and like",
  rating: "What you should like most",
  trending: "What people chose lately",
  popular: "What people have chosen most",
};

const filters = byId("filters");
const genre = byId("genre");
const list = byId("list");
const note = byId("list-note");
const more = byId("list-more");

let length = PAGE;
/** The items last shown for this user and these filters, to tell what a rating changed. */
let shown = null;

function ask() {
  const query = { user: state.user, by: filters.elements.by.value, n: length + 1 };
  return get("recommend", genre.value ? { ...query, genre: genre.value } : query);
}

function show({ items }) {
  const page = items.slice(0, length);
  const isNew = (entry) => shown?.size > 0 && !shown.has(entry.item);
  const mark = (entry) => isNew(entry) && html("span", { class: "tag fresh" }, "New");
  const rows = page.map((entry) => fullRow(entry, `Because ${entry.because}`, mark(entry)));
  redraw(list, rows, { animated: shown !== null });
  shown = new Set(items.map((entry) => entry.item));
  more.hidden = items.length <= length || length >= MOST;
  say(byId("legend"), items.length ? legend(items[0]) : "");
  say(note, items.length ? "" : whyEmpty());
}

function legend({ low }) {
  const range = low === null ? "" : " and its 80% range";
  return `${ORDERS[filters.elements.by.value]}, each with your predicted rating${range}.`;
}

function whyEmpty() {
  if (!state.stats.items) {
    return (
      "This service has no items yet. Start it with --load and a file of ratings, or with --demo " +
      "to look around. Whatever is sent to its API appears here."
    );
  }
  return genre.value
    ? `Nothing in ${genre.value} is left to suggest. Try another genre.`
    : "Nothing is left to suggest: you have rated or seen every item that is available.";
}

const refresh = latest(ask, show, (problem) => {
  shown = null;
  redraw(list, []);
  more.hidden = byId("legend").hidden = true;
  say(note, problem);
});

function startOver() {
  [length, shown] = [PAGE, null];
}

const offerGenres = latest(
  () => get("genres"),
  ({ genres }) => {
    const option = (name) => new Option(name, name, false, name === genre.value);
    genre.replaceChildren(new Option("All genres", ""), ...genres.map(option));
    genre.hidden = !genres.length;
  },
  toast,
);

filters.onchange = () => {
  startOver();
  refresh();
};
more.onclick = async () => {
  const first = length;
  [length, shown] = [length + PAGE, null];
  await refresh();
  list.children[first]?.querySelector("button").focus();
};
on("connected", offerGenres);
on("user", startOver);
on("ratings", refresh);
// Other people's ratings should not move a list under the pointer, but they may fill an empty one.
on("stats", () => {
  if (!state.user || list.children.length) return;
  offerGenres();
  refresh();
});

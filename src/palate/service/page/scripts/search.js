// Finding an item by its title or id, to rate it.

import { get, latest } from "./api.js";
import { byId, say } from "./dom.js";
import { withForecasts } from "./forecast.js";
import { fullRow, redraw } from "./rows.js";
import { on } from "./state.js";

const FIRST = 4; // Few, so that the list below stays in sight while they are rated.
const MOST = 30;
const PAUSE = 120; // Milliseconds without typing.

const query = byId("query");
const results = byId("results");
const found = byId("found");
const note = byId("found-note");
const more = byId("found-more");

let length = FIRST;
let timer;

async function ask() {
  const q = query.value.trim();
  return q ? withForecasts((await get("items", { q, n: length + 1 })).items) : null;
}

function show(items, problem) {
  results.hidden = !items;
  if (!items) return;
  // Someone who types "300" more likely means that title than the item with that id.
  const page = items.slice(0, length).sort((a, b) => onlyById(a) - onlyById(b));
  redraw(
    found,
    page.map((entry) => fullRow(entry, smallPrint(entry))),
  );
  more.hidden = items.length <= length || length === MOST;
  const none = `Nothing matches “${query.value.trim()}”. Try fewer words, or an item’s id.`;
  say(note, items.length ? "" : (problem ?? none));
}

const onlyById = ({ item, title }) =>
  item === query.value.trim() && title?.includes(item) === false;

function smallPrint(entry) {
  const remarks = [
    onlyById(entry) && `Has the id ${entry.item}`,
    !entry.available && "Not available",
  ];
  return [...remarks.filter(Boolean), ...(entry.genres ?? [])].join(" · ");
}

const refresh = latest(ask, show, (problem) => show([], problem));

query.oninput = () => {
  length = FIRST;
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE);
};
byId("search").onsubmit = async (event) => {
  event.preventDefault();
  clearTimeout(timer);
  await refresh();
  found.querySelector("button")?.focus();
};
more.onclick = async () => {
  length = MOST;
  await refresh();
  found.children[FIRST]?.querySelector("button").focus();
};
document.addEventListener("keydown", (event) => {
  if (
    event.key !== "/" ||
    event.ctrlKey ||
    event.metaKey ||
    event.target.closest("input:not([type=radio]), dialog")
  )
    return;
  event.preventDefault();
  query.focus();
  query.select();
});
on("ratings", refresh);

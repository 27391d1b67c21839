// The user's ratings, newest first.

import { byId } from "./dom.js";
import { heading, redraw, row } from "./rows.js";
import { stars } from "./stars.js";
import { on, state } from "./state.js";

const FIRST = 5;
const PAGE = 25;

const list = byId("rated");
const note = byId("rated-note");
const more = byId("rated-more");

let length = FIRST;

function show() {
  const latest = [...state.ratings.values()].slice(-length).reverse();
  redraw(
    list,
    latest.map((entry) => row(entry, heading(entry), stars(entry))),
  );
  note.hidden = latest.length > 0;
  more.hidden = state.ratings.size <= length;
}

more.onclick = () => {
  length += PAGE;
  show();
  list.children[length - PAGE].querySelector("button").focus();
};
on("user", () => (length = FIRST));
on("ratings", show);

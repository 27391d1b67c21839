// Lists of items: a row for each, and redrawing them so that the eye can follow what moved.

import { html } from "./dom.js";
import { bookmark } from "./focus.js";
import { forecast } from "./forecast.js";
import { stars } from "./stars.js";
import { announce } from "./state.js";
import { nameOf } from "./wording.js";

const MOTION = { duration: 450, easing: "cubic-bezier(0.2, 0.8, 0.2, 1)" };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export const row = (entry, ...cells) => html("li", { "data-item": entry.item }, ...cells);

/** An item's name, which opens it, over a line of small print. */
export function heading(entry, smallPrint, mark) {
  const [, name, year] = nameOf(entry).match(/^(.*?)( \(\d{4}\))?$/s);
  const button = html(
    "button",
    { type: "button", class: "name", "data-part": "name", onclick: () => announce("open", entry) },
    name,
    year && html("span", { class: "year" }, year),
  );
  return html(
    "div",
    { class: "heading" },
    button,
    smallPrint && html("p", {}, mark, mark && " ", smallPrint),
  );
}

export const fullRow = (entry, smallPrint, mark) =>
  row(entry, heading(entry, smallPrint, mark), forecast(entry), stars(entry));

export function redraw(list, rows, { animated = false } = {}) {
  const restore = bookmark(list.contains(document.activeElement) ? document.activeElement : null);
  const tops = new Map([...list.children].map((old) => [old.dataset.item, old.offsetTop]));
  list.replaceChildren(...rows);
  restore();
  if (!animated || stillness.matches) return;
  for (const each of rows) {
    const moved = tops.get(each.dataset.item) - each.offsetTop;
    if (Number.isNaN(moved)) each.animate({ opacity: [0, 1] }, MOTION);
    else if (moved) each.animate({ translate: [`0 ${moved}px`, "0 0"] }, MOTION);
  }
}

// A passing word on what just happened, with a way to undo it.

import { byId, html } from "./dom.js";
import { on } from "./state.js";

const SHOWN_FOR = 8000; // Milliseconds.

const holder = byId("toast");
let timer;

export function toast(sentence, undo) {
  const button = undo && html("button", { type: "button", class: "link", onclick: undo }, "Undo");
  holder.replaceChildren(html("p", {}, html("span", {}, sentence), button));
  clearTimeout(timer);
  timer = setTimeout(fade, SHOWN_FOR);
}

function fade() {
  if (holder.matches(":hover, :focus-within")) timer = setTimeout(fade, SHOWN_FOR);
  else holder.replaceChildren();
}

/** Keep the toast in an open dialog, since all that is outside one is inert. */
export function hostToast(parent) {
  parent.append(holder);
}

on("user", () => holder.replaceChildren()); // Its Undo was for the user before.

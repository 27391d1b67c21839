// The control that rates one item. It is one stop for Tab: arrows choose, and Enter rates.

import { html } from "./dom.js";
import { rate } from "./rating.js";
import { choices } from "./scale.js";
import { state } from "./state.js";
import { given, nameOf } from "./wording.js";

const WORDS = ["No", "Yes"];

export function stars(entry) {
  const { shape, values, floor } = choices(state.stats.scale);
  const own = state.ratings.get(entry.item)?.rating;
  const distances = values.map((value) => Math.abs(value - own));
  const nearest = own === undefined ? -1 : distances.lastIndexOf(Math.min(...distances));

  const buttons = values.map((value, place) =>
    html(
      "button",
      {
        type: "button",
        class: floor && place === 0 && "floor",
        disabled: !state.canWrite,
        tabindex: place === Math.max(nearest, 0) ? 0 : -1,
        "data-part": `star-${place}`,
        "aria-label": shape !== "words" && `${given(value)} of ${given(values.at(-1))}`,
        "aria-pressed": String(value === own),
        // The second click of a double click would land on whatever moved into this row.
        onclick: (event) => event.detail > 1 || rate(entry, value),
        // Not on entering, or a row that slides under a resting pointer would look rated.
        onpointermove: (event) => event.pointerType === "mouse" && state.canWrite && light(place),
        onfocus: ({ target }) => {
          for (const button of buttons) button.tabIndex = button === target ? 0 : -1;
          if (target.matches(":focus-visible")) light(place);
        },
      },
      shape === "words" && WORDS[place],
    ),
  );
  const readout = html("span", { class: "readout", "aria-hidden": "true" });
  const group = html(
    "div",
    {
      class: `stars ${shape === "stars" ? "wholes" : shape}`,
      role: "toolbar",
      "aria-label": `Rate ${nameOf(entry)}`,
      "--count": values.length,
      onpointerleave: () => light(),
      onkeydown: press,
    },
    buttons,
  );
  group.addEventListener("focusout", () => light());

  /** Light the stars up to one that is being considered, or else up to the user's rating. */
  function light(considered) {
    const last = considered ?? nearest;
    for (const [place, button] of buttons.entries()) {
      button.classList.toggle("lit", shape === "words" ? place === last : place <= last);
    }
    group.classList.toggle("considering", last !== nearest);
    const shown = values[considered] ?? own;
    readout.textContent = shown === undefined || shape === "words" ? "" : given(shown);
  }

  function press(event) {
    const here = buttons.indexOf(event.target);
    const moves = { ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: values.length - 1 };
    if (event.key in moves) buttons[moves[event.key]]?.focus();
    else if (["Delete", "Backspace"].includes(event.key) && own !== undefined) rate(entry, null);
    else return;
    event.preventDefault();
  }

  light();
  const takeBack = html(
    "button",
    {
      type: "button",
      class: "take-back",
      title: "Take back",
      disabled: own === undefined || !state.canWrite,
      "data-part": "take-back",
      "aria-label": `Take back your rating of ${nameOf(entry)}`,
      onclick: (event) => event.detail > 1 || rate(entry, null),
    },
    "×",
  );
  return html("div", { class: "rate" }, group, readout, takeBack);
}

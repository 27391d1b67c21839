// The user's history in cycles: the mean rating of each, over the genres that led it.

import { get, latest } from "./api.js";
import { byId, html, svg } from "./dom.js";
import { on, state } from "./state.js";
import { counted, rounded } from "./wording.js";

const WIDTH = 320;
const LABELS = 84; // The width of the names at the left.
const LONGEST_NAME = 13; // Characters that fit there.
const LINE = { top: 20, bottom: 50 };
const GENRES = { top: 74, step: 19, most: 7 };
const RADII = [6.5, 4.5, 3]; // By a genre's rank in its cycle.
const TICK_LINE = 11;
const DAY = 86_400_000; // Milliseconds.

const holder = byId("taste");

function show({ cycles }) {
  if (!cycles.length)
    return instead("Rate a few things, or choose another user, to see a taste move.");
  const x = (place) => LABELS + ((place + 0.5) * (WIDTH - LABELS)) / cycles.length;
  const genres = leading(cycles);
  const bottom = GENRES.top + genres.length * GENRES.step + 4;
  const labels = dates(cycles);
  const told = cycles.map(
    (cycle, place) =>
      `${labels[place].join(" ")}: ${counted(cycle.ratings, "rating")}, ` +
      `mean ${rounded(cycle.mean)}` +
      (cycle.genres.length ? `, mostly ${cycle.genres.join(", ")}.` : "."),
  );
  const chart = svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${bottom + TICK_LINE * (labels[0].length - 1) + 2}`,
      role: "img",
      "aria-label": told.join(" "),
    },
    meanLine(cycles, x),
    genres.map((genre, place) => genreRow(genre, GENRES.top + place * GENRES.step, cycles, x)),
    labels.flatMap((lines, place) =>
      lines.map((text, line) =>
        svg("text", { x: x(place), y: bottom + line * TICK_LINE, class: "middle tick" }, text),
      ),
    ),
  );
  const dots = genres.length ? " The largest dot is the genre that you rated most." : "";
  const caption = `Your ratings in order, in equal stretches.${dots}`;
  holder.replaceChildren(chart, html("p", { class: "small" }, caption));
}

function meanLine(cycles, x) {
  const means = cycles.map((cycle) => cycle.mean);
  const [least, most] = [Math.min(...means), Math.max(...means)];
  // At least a quarter of the scale, so that a steady rater looks steady.
  const span = Math.max(most - least, (state.stats.scale[1] - state.stats.scale[0]) / 4);
  const middle = (LINE.top + LINE.bottom) / 2;
  const y = (mean) => middle - ((mean - (least + most) / 2) / span) * (LINE.bottom - LINE.top);
  return svg(
    "g",
    { class: "means" },
    svg("text", { x: 0, y: middle + 4 }, "Mean rating"),
    svg("polyline", { points: means.map((mean, place) => [x(place), y(mean)]).join(" ") }),
    means.flatMap((mean, place) => [
      svg("circle", { cx: x(place), cy: y(mean), r: 3 }),
      svg("text", { x: x(place), y: y(mean) - 8, class: "middle value" }, rounded(mean)),
    ]),
  );
}

/** The genres that led most, in the order in which they did, so that a drift runs downhill. */
function leading(cycles) {
  const totals = new Map();
  for (const [place, cycle] of cycles.entries()) {
    for (const [rank, genre] of cycle.genres.entries()) {
      const { weight, moment } = totals.get(genre) ?? { weight: 0, moment: 0 };
      const more = RADII.length - rank;
      totals.set(genre, { genre, weight: weight + more, moment: moment + more * place });
    }
  }
  return [...totals.values()]
    .sort((a, b) => b.weight - a.weight)
    .slice(0, GENRES.most)
    .sort((a, b) => a.moment / a.weight - b.moment / b.weight)
    .map(({ genre }) => genre);
}

function genreRow(genre, y, cycles, x) {
  const name = genre.length > LONGEST_NAME ? `${genre.slice(0, LONGEST_NAME - 1)}…` : genre;
  const dots = cycles.map((cycle, place) => {
    const rank = cycle.genres.indexOf(genre);
    return (
      rank >= 0 && svg("circle", { cx: x(place), cy: y, r: RADII[rank], class: `rank-${rank}` })
    );
  });
  return svg(
    "g",
    {},
    svg("title", {}, genre),
    svg("text", { x: 0, y: y + 4 }, name),
    svg("line", { x1: LABELS, x2: WIDTH, y1: y, y2: y }),
    dots,
  );
}

/** A line or two for each cycle: when it ended, or if that tells none apart, what it holds. */
function dates(cycles) {
  const ends = cycles.map((cycle) => cycle.last && new Date(cycle.last));
  if (ends.every(Boolean) && ends.at(-1) - ends[0] > DAY) {
    const day = (end) => end.toLocaleDateString("en", { day: "numeric", month: "short" });
    return ends.map((end) => [day(end), String(end.getFullYear())]);
  }
  let count = 0;
  return cycles.map(({ ratings }) => {
    count += ratings;
    return [ratings === 1 ? `#${count}` : `${count - ratings + 1}–${count}`];
  });
}

function instead(sentence) {
  holder.replaceChildren(html("p", { class: "empty" }, sentence));
}

on(
  "ratings",
  latest(() => get("timeline", { user: state.user }), show, instead),
);

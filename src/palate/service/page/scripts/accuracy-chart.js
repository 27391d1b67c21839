// How far the service's predictions have been from the ratings that then arrived.

import { byId, html, svg } from "./dom.js";
import { on, state } from "./state.js";
import { counted, rounded } from "./wording.js";

const [WIDTH, HEIGHT] = [320, 112];
const PLOT = { left: 32, right: 316, top: 6, bottom: 94 };
const SETTLED = 0.05; // The share of a running mean that is too wild to set the axis by.
const MEASURES = { mae: "Mean error", rmse: "RMSE" };

const holder = byId("accuracy");

function show() {
  const { curve, ...now } = state.stats.accuracy;
  if (!now.n) {
    const waiting = "Each new rating is predicted just before it is learned. None has arrived yet.";
    return holder.replaceChildren(html("p", { class: "empty" }, waiting));
  }
  const figures = Object.entries(MEASURES).map(([measure, name]) =>
    html("div", { class: measure }, html("dt", {}, name), html("dd", {}, rounded(now[measure], 1))),
  );
  const points = [...curve.filter(({ n }) => n >= SETTLED * now.n && n < now.n), now];
  const caption =
    `Over ${counted(now.n, "new rating")} from all users, ` +
    "each predicted before it was learned.";
  holder.replaceChildren(
    html("dl", { class: "figures" }, figures),
    points.length > 1 ? chart(points) : "",
    html("p", { class: "small" }, caption),
  );
}

function chart(points) {
  const count = points.at(-1).n;
  const ticks = roundTicks(
    Math.min(...points.map(({ mae }) => mae)),
    Math.max(...points.map(({ rmse }) => rmse)),
  );
  const x = (n) => PLOT.left + (n / count) * (PLOT.right - PLOT.left);
  const y = (error) =>
    PLOT.bottom - ((error - ticks[0]) / (ticks.at(-1) - ticks[0])) * (PLOT.bottom - PLOT.top);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "The errors as ratings arrived",
    },
    ticks.flatMap((tick) => [
      svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: PLOT.left - 6, y: y(tick) + 3, class: "end tick" }, rounded(tick, 1)),
    ]),
    svg("text", { x: PLOT.left, y: HEIGHT - 2, class: "tick" }, "0"),
    svg("text", { x: PLOT.right, y: HEIGHT - 2, class: "end tick" }, counted(count, "rating")),
    Object.keys(MEASURES).map((measure) =>
      svg(
        "g",
        { class: measure },
        svg("polyline", {
          points: points.map((point) => [x(point.n), y(point[measure])]).join(" "),
        }),
        svg("circle", { cx: x(count), cy: y(points.at(-1)[measure]), r: 3 }),
      ),
    ),
  );
}

/** A few round numbers that enclose the range. */
function roundTicks(least, most) {
  const [low, high] = state.stats.scale;
  const rough = Math.max(most - least, (high - low) / 20) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(least / step);
  const length = Math.max(2, Math.ceil(most / step) - first + 1);
  return Array.from({ length }, (_, place) => (first + place) * step);
}

on("stats", show);

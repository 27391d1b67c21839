// Importing an IMDb or Letterboxd export. What it matched is shown before anything is stored.

import { latest, post, postFile } from "./api.js";
import { openDialog } from "./dialogs.js";
import { byId, html, say } from "./dom.js";
import { become } from "./identity.js";
import { state } from "./state.js";
import { toast } from "./toast.js";
import { counted } from "./wording.js";

const BATCH = 2000; // Rows that fit one request, even with the longest ids.

const dialog = byId("upload");
const file = byId("file");
const matched = byId("matched");
const problem = byId("upload-problem");
const add = byId("upload-add");

let chosen;

function reset(sentence = "") {
  matched.replaceChildren();
  add.hidden = true;
  say(problem, sentence);
}

function show({ ratings, seen, unmatched, notes }) {
  const rated = new Set(ratings.map(({ item }) => item));
  const watched = seen.filter((item) => !rated.has(item));
  const others = notes.filter((note) => !note.startsWith("Found no single item")); // Listed in full.
  if (watched.length) {
    others.push(`${counted(watched.length, "more item")} will count as seen, with no rating.`);
  }
  matched.replaceChildren(
    html("h3", {}, `Matched ${counted(ratings.length, "rating")} in ${chosen.name}`),
    ...others.map((note) => html("p", { class: "small" }, note)),
    ...(unmatched.length ? leftOut(unmatched) : []),
  );
  say(add, ratings.length || watched.length ? `Add to user ${state.user}` : "");
  add.onclick = () => store(ratings, watched);
}

const leftOut = (titles) => [
  html("h3", {}, `${counted(titles.length, "title")} not matched`),
  html(
    "p",
    { class: "small" },
    "The catalogue lacks these, or has several items that they could be.",
  ),
  html(
    "ul",
    { class: "unmatched", tabindex: 0, "aria-label": "Titles not matched" },
    titles.map((title) => html("li", {}, title)),
  ),
];

async function store(ratings, watched) {
  const { user } = state;
  // Dated now, the views would be the latest picks, and would steer the list more than the ratings.
  const time = ratings[0]?.time;
  add.disabled = true;
  try {
    await sendAll(
      "seen",
      watched.map((item) => ({ user, item, time })),
    );
    const added = await sendAll(
      "ratings",
      ratings.map((row) => ({ user, ...row })),
    );
    await become(user);
    dialog.close();
    const left = ratings.length - added;
    const older = left ? ` Left out ${left} that had been deleted.` : "";
    toast(`Added ${counted(added, "rating")}.${older}`);
  } catch (error) {
    say(problem, `${error.message} It is safe to add them again.`);
  } finally {
    add.disabled = false;
  }
}

async function sendAll(path, rows) {
  let accepted = 0;
  for (let start = 0; start < rows.length; start += BATCH) {
    accepted += (await post(path, rows.slice(start, start + BATCH))).accepted;
  }
  return accepted;
}

const match = latest(() => postFile("match", chosen), show, reset);

file.onchange = () => {
  if (!file.files.length) return;
  [chosen] = file.files;
  file.value = ""; // Or choosing the same file again, once it is mended, would do nothing.
  reset();
  matched.append(html("p", { class: "small" }, `Reading ${chosen.name}…`));
  match();
};
byId("upload-open").onclick = () => {
  reset();
  openDialog(dialog);
};

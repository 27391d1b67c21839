// Giving a rating, and taking it back.

import { Refusal, post, remove } from "./api.js";
import { announce, state } from "./state.js";
import { toast } from "./toast.js";
import { given, nameOf } from "./wording.js";

// Writes wait their turn, so that the last click is also the last in the log.
let queue = Promise.resolve();

/** Rate an item, or with null take its rating back. */
export function rate(entry, rating) {
  const { user, ratings } = state;
  inTurn(async () => {
    const before = ratings.get(entry.item)?.rating ?? null;
    await write(user, ratings, entry, rating);
    const undo = () =>
      inTurn(async () => {
        await write(user, ratings, entry, before);
        toast("Undone.");
      });
    const name = nameOf(entry);
    const did = rating === null ? "Took back your rating of" : `You gave ${given(rating)} to`;
    toast(`${did} ${name}.`, undo);
  });
}

function inTurn(job) {
  queue = queue.then(job).catch((error) => {
    if (!(error instanceof Refusal)) return reportError(error);
    // A write that was not acknowledged may still have reached the disk.
    const refused = error.status >= 400 && error.status < 500;
    toast(`That ${refused ? "was not" : "may not have been"} saved. ${error.message}`);
  });
}

async function write(user, ratings, { item, title }, rating) {
  await (rating === null
    ? remove("ratings", { user, item })
    : post("ratings", { user, item, rating }));
  ratings.delete(item); // A corrected rating becomes the latest.
  if (rating !== null) ratings.set(item, { item, title, rating });
  announce("ratings");
}

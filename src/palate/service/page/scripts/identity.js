// Who the page is for. The address names them, so that Back works and a link can be shared.

import { get } from "./api.js";
import { lastUser } from "./memory.js";
import { announce, state } from "./state.js";

let calls = 0;

const addressOf = (user) => `#${new URLSearchParams({ user })}`;

export const addressedUser = () => new URLSearchParams(location.hash.slice(1)).get("user")?.trim();

export function newUser() {
  const [number] = crypto.getRandomValues(new Uint32Array(1));
  return `guest-${number.toString(36)}`;
}

export const expectedUser = () => addressedUser() || lastUser.read() || newUser();

/** Read a user's ratings, and then show the page as theirs. */
export async function become(user) {
  const call = ++calls;
  const ratings = new Map();
  let page = {};
  do {
    page = await get("ratings", page.next ? { user, cursor: page.next } : { user });
    for (const row of page.ratings) ratings.set(row.item, row);
  } while (page.next);
  if (call !== calls) return;

  if (addressedUser() !== user)
    history[state.user ? "pushState" : "replaceState"](null, "", addressOf(user));
  lastUser.write(user);
  Object.assign(state, { user, ratings });
  announce("user");
  announce("ratings");
}

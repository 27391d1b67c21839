// What the parts of the page share, and how they hear that it changed.

export const state = {
  stats: null,
  canWrite: true,
  user: null,
  /** The user's ratings by item, oldest first. */
  ratings: new Map(),
};

const events = new EventTarget();

/**
 * The topics are "connected" (at first, and after each absence), "stats", "user" (another one, or
 * the same read afresh), "ratings" (also follows "user") and "open" (with an item to explain).
 */
export function on(topic, listener) {
  events.addEventListener(topic, (event) => listener(event.detail));
}

export function announce(topic, detail) {
  events.dispatchEvent(new CustomEvent(topic, { detail }));
}

// Requests to the service. Paths are relative, so the page also works under a proxy's prefix.

const PATIENCE = 30_000; // Milliseconds. The service itself gives up on a write sooner.

export const AWAY = 0; // In place of a status, when there was no reply.

/** A request that failed, with a sentence to show. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let key = "";

export function useKey(text) {
  // A header holds bytes, so a key beyond ASCII is spelt out in UTF-8.
  key = String.fromCharCode(...new TextEncoder().encode(text));
}

export const get = (path, query) => request("GET", path, { query });
export const remove = (path, query) => request("DELETE", path, { query });
export const post = (path, body) =>
  request("POST", path, { body: JSON.stringify(body), type: "application/json" });
export const postFile = (path, body) =>
  request("POST", path, { body, type: "application/octet-stream" });

async function request(method, path, { query = {}, body, type }) {
  const headers = {
    ...(type && { "content-type": type }),
    ...(key && { authorization: `Bearer ${key}` }),
  };
  const url = `v1/${path}?${new URLSearchParams(query)}`;
  const response = await fetch(url, {
    method,
    headers,
    body,
    signal: AbortSignal.timeout(PATIENCE),
  }).catch(() => {
    throw new Refusal(AWAY, "The service is not answering. Check that it is still running.");
  });
  const reply = await response.json().catch(() => null); // A proxy's error page is not JSON.
  if (response.ok && reply) return reply;
  const unexplained = `The service gave no proper answer (status ${response.status}). See its log.`;
  throw new Refusal(response.status, reply?.detail ?? unexplained);
}

/**
 * A function that runs `ask`, and hands the reply to `show` or the refusal to `complain`.
 * Replies can overtake each other, so only that of the latest call is used.
 */
export function latest(ask, show, complain) {
  let calls = 0;
  return async () => {
    const call = ++calls;
    try {
      const reply = await ask();
      if (call === calls) show(reply);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (call === calls) complain(error.message);
    }
  };
}

// Keeping in touch with the service: waiting for it, asking for its key, and following its stats.

import { AWAY, Refusal, get, post, useKey } from "./api.js";
import { byId, say } from "./dom.js";
import { become, expectedUser, newUser } from "./identity.js";
import { tabKey } from "./memory.js";
import { announce, on, state } from "./state.js";
import { toast } from "./toast.js";

const [BEAT, RETRY] = [3000, 1000]; // Milliseconds between calls, while all is well and while not.
const [NO_KEY, FORBIDDEN, INVALID, NOT_READY] = [401, 403, 422, 503];

const gate = byId("gate");
const field = byId("key");
const trouble = byId("trouble");

let key = tabKey.read() ?? "";
let connected = false;
let calls = 0;
let timer;

export async function connect() {
  const call = ++calls;
  clearTimeout(timer);
  useKey(key);
  try {
    const stats = await get("stats");
    if (call !== calls) return;
    state.stats = stats;
    announce("stats");
    if (!connected) await enter();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (call !== calls) return;
    connected = false;
    if (error.status === NO_KEY) return askForKey(key && "The service refused that key. Check it.");
    say(trouble, excuse(error));
  }
  if (call === calls && !document.hidden) timer = setTimeout(connect, connected ? BEAT : RETRY);
}

async function enter() {
  state.canWrite = !key || (await mayWrite());
  tabKey.write(key);
  await become(expectedUser()).catch(async (error) => {
    if (error.status !== INVALID) throw error;
    await become(newUser());
    toast(`The address names no possible user, so you are a new one. ${error.message}`);
  });
  connected = true;
  say(trouble, "");
  reveal(true);
  announce("connected");
}

/** An empty list writes nothing, but takes a key that may write. */
async function mayWrite() {
  try {
    return Boolean(await post("ratings", []));
  } catch (error) {
    if (error.status === NO_KEY || error.status === AWAY) throw error;
    return error.status !== FORBIDDEN;
  }
}

function excuse({ status, message }) {
  const cause =
    status === NOT_READY ? "The service is not ready yet. Its first start takes longest." : message;
  return `${cause} This page keeps trying.`;
}

function reveal(open) {
  gate.hidden = open;
  document.querySelector("main").hidden = byId("actions").hidden = !open;
  byId("read-only").hidden = !open || state.canWrite;
  byId("upload-open").hidden = !state.canWrite;
}

function askForKey(problem) {
  calls++; // A call that is under way must not open the page again.
  clearTimeout(timer);
  connected = false;
  document.querySelector("dialog[open]")?.close();
  reveal(false);
  say(trouble, "");
  say(byId("key-problem"), problem);
  field.value = "";
  field.focus();
}

gate.onsubmit = (event) => {
  event.preventDefault();
  key = field.value.trim();
  connect();
};
byId("key-change").onclick = () => askForKey("");
document.addEventListener("visibilitychange", () => !document.hidden && gate.hidden && connect());
on("ratings", () => connected && connect()); // A rating moves the running accuracy.

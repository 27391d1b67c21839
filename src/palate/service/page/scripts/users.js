// The dialog for choosing a user, or starting as a new one.

import { get, latest } from "./api.js";
import { openDialog } from "./dialogs.js";
import { byId, html, say } from "./dom.js";
import { addressedUser, become, newUser } from "./identity.js";
import { toast } from "./toast.js";

const OFFERED = 12;

const dialog = byId("users");
const query = byId("user-query");
const found = byId("users-found");
const note = byId("users-note");

const complain = (problem) => say(note, problem);

function choose(user) {
  become(user).then(
    () => dialog.close(),
    (error) => complain(error.message),
  );
}

function show({ users }) {
  const typed = query.value.trim();
  const chip = (user) => html("button", { type: "button", onclick: () => choose(user) }, user);
  found.replaceChildren(...users.map(chip));
  say(note, typed && !users.includes(typed) ? `“${typed}” would be a new user.` : "");
}

const refresh = latest(() => get("users", { q: query.value, n: OFFERED }), show, complain);

byId("users-open").onclick = () => {
  query.value = "";
  openDialog(dialog);
  refresh();
};
query.oninput = refresh;
byId("users-form").onsubmit = (event) => {
  event.preventDefault();
  if (query.value.trim()) choose(query.value.trim());
};
byId("user-new").onclick = () => choose(newUser());
addEventListener("hashchange", () => {
  if (addressedUser()) become(addressedUser()).catch((error) => toast(error.message));
});

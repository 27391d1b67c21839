// The words around the lists: who is rating, and what the service holds.

import { byId } from "./dom.js";
import { on, state } from "./state.js";
import { counted } from "./wording.js";

on("stats", () => {
  const { ratings, users, items, model, simulated } = state.stats;
  const counts = [counted(ratings, "rating"), counted(users, "user"), counted(items, "item")];
  const origin = simulated ? " The people and titles are simulated." : "";
  byId("counts").textContent = `${counts.join(", ")}. Model: ${model}.${origin}`;
  byId("simulated").hidden = !simulated;
});

on("ratings", () => {
  const { size } = state.ratings;
  const start = state.canWrite ? "Rate something that you know" : "Choose a user who has ratings";
  byId("user").textContent = state.user;
  byId("lead").textContent = size
    ? `Learned from your ${counted(size, "rating")}. Each new one counts at once.`
    : `You are new here. ${start}, and watch the list change.`;
});

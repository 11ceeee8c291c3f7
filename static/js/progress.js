// Follows a long job, and loads the page anew when it ends. The bar's data-source gives the job
// as JSON, and data-stage marks the words that name its stage.
import { poll } from "./poll.js";

const EVERY_MS = 1000;

const bar = document.querySelector("progress[data-source]");

function show(connection, text) {
  if (connection === "lost") return bar.removeAttribute("value"); // unknown, until the server is back
  const { busy, state, progress } = JSON.parse(text ?? "{}");
  if (!busy) return location.reload(); // to the result, or to the login page
  bar.value = progress;
  document.querySelector("[data-stage]").textContent = state;
}

if (bar) poll(bar.dataset.source, show, EVERY_MS);

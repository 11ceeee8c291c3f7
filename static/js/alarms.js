// Keeps the alarm banner, and the list where there is one, current. Says so when it cannot.

import { poll } from "./poll.js";
import { patch } from "./patch.js";
import { noteAnswer } from "./session.js";

const TIMEOUT_MS = 8000;
const DOUBLE_CLICK_MS = 600;

const part = (name) => document.getElementById(`alarm-${name}`);
// A wall display has nobody to silence it, so it has no horn.
const horn = part("silence") && (await import("./horn.js"));
const refresh = poll(part("banner").dataset.url + (part("list") ? "?list" : ""), show);
let blindSince;
let acknowledgedAt = -Infinity;

function show(state, text, headers) {
  noteAnswer(state, headers);
  for (const [id, html] of Object.entries(JSON.parse(text ?? "{}"))) {
    patch(document.getElementById(id), html);
  }
  announce(state);
}

function announce(state) {
  const blind = state !== "live";
  blindSince = blind ? (blindSince ?? Date.now()) : undefined;
  part("now").hidden = blind;
  part("unknown").hidden = !blind;
  for (const why of part("unknown").querySelectorAll("[data-why]")) why.hidden = why.dataset.why !== state;
  const now = part("now").firstElementChild;
  const waiting = now.dataset.waiting.split(" ").filter(Boolean);
  horn?.sound(blind ? [...waiting, `blind-${blindSince}`] : waiting, blind ? [] : [...now.classList]);
}

document.getElementById("acknowledge")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  // By the second click, the next alarm has moved under the pointer.
  if (event.timeStamp - acknowledgedAt < DOUBLE_CLICK_MS) return;
  acknowledgedAt = event.timeStamp;
  const body = new FormData(event.target, event.submitter);
  const options = { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) };
  const response = await fetch(event.target.action, options).catch(() => null);
  part("refused").hidden = response?.type === "opaqueredirect";
  refresh();
});

announce("live");

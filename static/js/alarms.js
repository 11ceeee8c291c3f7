// Keeps the alarm banner, and the list where there is one, current. Says so when it cannot.

import { sound } from "./horn.js";

const REFRESH_MS = 2000;
const TIMEOUT_MS = 8000;
const BLIND_AFTER_FAILURES = 2;
const DOUBLE_CLICK_MS = 600;

const part = (name) => document.getElementById(`alarm-${name}`);
const url = part("banner").dataset.url + (part("list") ? "?list" : "");
const shown = {};
let failures = 0;
let blindSince;
let asked = 0;
let acknowledgedAt = -Infinity;
let timer;

async function refresh() {
  clearTimeout(timer);
  const ask = ++asked;
  // A redirect is the login page.
  const parts = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => response.json())
    .catch(() => null);
  if (ask !== asked) return; // a newer answer is on its way
  timer = setTimeout(refresh, REFRESH_MS);
  failures = parts ? 0 : failures + 1;
  for (const [id, html] of Object.entries(parts ?? {})) {
    // Left alone while unchanged, so that the keyboard's focus stays.
    if (shown[id] !== html) document.getElementById(id).innerHTML = shown[id] = html;
  }
  announce();
}

function announce() {
  const blind = failures >= BLIND_AFTER_FAILURES;
  blindSince = blind ? (blindSince ?? Date.now()) : undefined;
  part("now").hidden = blind;
  part("unknown").hidden = !blind;
  const now = part("now").firstElementChild;
  const waiting = now.dataset.waiting.split(" ").filter(Boolean);
  sound(blind ? [...waiting, `blind-${blindSince}`] : waiting, blind ? [] : [...now.classList]);
}

document.getElementById("acknowledge").addEventListener("submit", async (event) => {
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
document.addEventListener("visibilitychange", refresh);

for (const live of [part("now"), part("list")]) if (live) shown[live.id] = live.innerHTML;
timer = setTimeout(refresh, REFRESH_MS);
announce();

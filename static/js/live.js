// Keeps parts of a page live. The server decides what they show; this only puts it there.
//   data-socket="PATH"  is patched from a screen's socket, and gets a "frame" event for each frame.
//   data-refresh="URL"  is patched from a view that gives its inner HTML: every 2 s, or every
//                       data-every="SECONDS".
// Each has an id, and gets data-connection: "live", "lost" or "logged-out". So does the body.

import { poll } from "./poll.js";
import { enableActions, guardButtons } from "./room/actions.js";
import { Feed } from "./feed.js";
import { patch } from "./patch.js";

const parts = [...document.querySelectorAll("[data-socket], [data-refresh]")];
const shownAt = new Map(parts.map((part) => [part, performance.now()]));

function show(part, html) {
  guardButtons(() => patch(part, html));
  shownAt.set(part, performance.now());
}

function showConnection(part, state) {
  if (part.dataset.connection === state) return;
  guardButtons(() => {
    part.dataset.connection = state;
    const whole = parts.some((it) => it.dataset.connection === "live") ? "live" : state;
    document.body.dataset.connection = whole;
    for (const banner of document.querySelectorAll("[data-when]")) {
      banner.hidden = banner.dataset.when !== whole;
    }
  });
}

function followSocket(part) {
  const showFrame = (frame) => {
    show(part, frame.html);
    part.dispatchEvent(new CustomEvent("frame", { detail: frame }));
  };
  new Feed(() => part.dataset.socket, showFrame, (state) => showConnection(part, state));
}

function followView(part) {
  const showAnswer = (state, html) => {
    if (state === "live") show(part, html);
    showConnection(part, state);
  };
  poll(part.dataset.refresh, showAnswer, 1000 * part.dataset.every || undefined);
}

// Each frame states the seconds left afresh, so a console's own clock may be wrong.
function countDown() {
  for (const [part, since] of shownAt) {
    const passed = (performance.now() - since) / 1000;
    for (const counter of part.querySelectorAll("[data-countdown]")) {
      const seconds = (counter.dataset.countdown ||= counter.textContent);
      counter.textContent = Math.max(0, Math.ceil(seconds - passed));
    }
  }
}

if (document.getElementById("act")) enableActions();
guardButtons(() => {});
for (const part of parts) (part.dataset.socket ? followSocket : followView)(part);
setInterval(countDown, 500);

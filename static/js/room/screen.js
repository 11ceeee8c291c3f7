// Keeps a control-room screen live. The server decides what it shows; this only puts it there.

import { enableActions, guardButtons } from "./actions.js";
import { Feed } from "./feed.js";
import { patch } from "./patch.js";
import { Plots } from "./plots.js";
import { Trend } from "./trend.js";

const start = JSON.parse(document.getElementById("start").textContent);
const live = document.getElementById("live");
const trend = new Trend(start.trendUrl, start.limits, () => plots.redraw());
const plots = new Plots(trend, start.zone);
let shownAt = performance.now();

function show(frame) {
  if (frame.html) {
    guardButtons(() => patch(live, frame.html));
    shownAt = performance.now();
  }
  plots.figures = frame.figures;
  trend.add(frame.trend);
}

/** `state` is "live", "lost" or "logged-out". */
function showConnection(state) {
  // Whoever has logged in since may have another role, and has another CSRF token.
  if (state === "live" && document.body.dataset.connection === "logged-out") location.reload();
  guardButtons(() => {
    document.body.dataset.connection = state;
    for (const banner of document.querySelectorAll("[data-when]")) {
      banner.hidden = banner.dataset.when !== state;
    }
  });
}

// Each frame states the seconds left afresh, so a console's own clock may be wrong.
function countDown() {
  const passed = (performance.now() - shownAt) / 1000;
  for (const counter of live.querySelectorAll("[data-countdown]")) {
    const seconds = (counter.dataset.countdown ||= counter.textContent);
    counter.textContent = Math.max(0, Math.ceil(seconds - passed));
  }
}

enableActions();
show(start.frame);
new Feed(start.socket, show, showConnection);
setInterval(countDown, 500);

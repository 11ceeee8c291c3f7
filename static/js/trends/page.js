// The trend page. Its address holds all that was chosen, and every update fetches that afresh.

import { poll } from "../poll.js";
import { patch } from "../patch.js";
import { wallTime } from "./clock.js";
import { Viewer } from "./viewer.js";

const [SOONEST_MS, LATEST_MS] = [2000, 60_000];
const UPDATES_A_WIDTH = 2000; // about one for each pixel that the trend moves
const EARLIEST_MS = Date.UTC(1981, 0);

const start = JSON.parse(document.getElementById("start").textContent);
const [chart, pickers, period, live] = ["chart", "pickers", "period", "live"].map((id) =>
  document.getElementById(id),
);
const source = new URL(`${chart.dataset.url}?${start.query}`, location);
const query = source.searchParams;
const viewer = new Viewer(zoomTo);
const isLive = () => !query.get("start") && !query.get("end");

let incomplete;

function show({ chart, now, behind, parts = {} }) {
  incomplete = behind;
  for (const [id, html] of Object.entries(parts)) patch(document.getElementById(id), html);
  viewer.rest = now;
  viewer.show(chart, [chart.first, chart.end]);
  if (!period.contains(document.activeElement)) {
    period.elements.start.value = wallTime(chart.first, chart.zone).slice(0, 16);
    period.elements.end.value = wallTime(chart.end, chart.zone).slice(0, 16);
  }
  live.hidden = isLive();
  for (const link of document.querySelectorAll("[data-minutes]")) {
    const chosen = link.dataset.minutes === (query.get("minutes") || String(start.minutes));
    link.ariaCurrent = isLive() && chosen ? "true" : null;
  }
}

function receive(state, text) {
  if (state === "live") show(JSON.parse(text));
  document.body.classList.toggle("cut-off", state !== "live");
  for (const notice of document.querySelectorAll("[data-cut-off]")) {
    notice.hidden = notice.dataset.cutOff !== state;
  }
}

function pause() {
  const [first, end] = viewer.range;
  if (incomplete) return SOONEST_MS;
  if (end + LATEST_MS < viewer.rest) return LATEST_MS; // only late readings can change it
  return clamped((end - first) / UPDATES_A_WIDTH, SOONEST_MS, LATEST_MS);
}

function choose(changes) {
  for (const [name, values] of Object.entries(changes)) {
    query.delete(name);
    for (const value of values) query.append(name, value);
  }
  history.pushState(null, "", `?${query}`);
  ask();
}

function zoomTo(range) {
  if (!range) return choose({ start: [], end: [] });
  const length = clamped(range[1] - range[0], start.shortest, start.longest);
  const first = Math.max(EARLIEST_MS, (range[0] + range[1] - length) / 2);
  const ends = [first, first + length].map((ms) => Math.round(ms / 1000) * 1000);
  viewer.show(viewer.chart, ends); // what is at hand, until the finer data comes
  const [from, to] = ends.map((ms) => `${new Date(ms).toISOString().slice(0, 19)}Z`);
  choose({ start: [from], end: [to] });
}

function clamped(value, lowest, highest) {
  return Math.min(Math.max(value, lowest), highest);
}

pickers.addEventListener("change", ({ target }) => {
  const chosen = new FormData(pickers).getAll(target.name);
  if (!chosen.length && ["stove", "signal"].includes(target.name)) target.checked = true;
  else choose({ [target.name]: chosen });
});
period.addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = new URLSearchParams(query);
  for (const [name, value] of new FormData(period)) typed.set(name, value);
  location.search = typed; // as a page, which can say what is wrong with it
});
for (const link of document.querySelectorAll("[data-minutes]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    choose({ minutes: [link.dataset.minutes], start: [], end: [] });
  });
}
live.addEventListener("click", () => zoomTo(null));
// A cursor left behind would keep old values in the table of a live trend.
chart.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && viewer.point(null));
addEventListener("popstate", () => location.reload());

history.replaceState(null, "", start.query ? `?${query}` : undefined);
show(start);
const ask = poll(source, receive, pause);

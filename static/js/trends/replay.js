// A cycle's replay: the cursor runs through it, and the values and the events follow.

import { Viewer } from "./viewer.js";

const FRAME_MS = 100;
const FRAMES = 600; // across the chart
const SHORTEST_MS = 60_000;

const chart = JSON.parse(document.getElementById("start").textContent);
const play = document.getElementById("play");
const events = [...document.querySelectorAll("[data-time]")];
const viewer = new Viewer(zoomTo);
let playing = null;

function zoomTo(range) {
  const [from, to] = range ?? [chart.first, chart.end];
  const length = Math.min(Math.max(to - from, SHORTEST_MS), chart.end - chart.first);
  const first = Math.min(Math.max((from + to - length) / 2, chart.first), chart.end - length);
  viewer.show(chart, [first, first + length]);
}

function playOrPause() {
  [play.textContent, play.dataset.other] = [play.dataset.other, play.textContent];
  clearInterval(playing);
  playing = playing ? null : setInterval(advance, FRAME_MS);
  viewer.followsPointer = !playing;
  if (playing && viewer.cursor === viewer.range[1]) viewer.point(null);
}

function advance() {
  const [first, end] = viewer.range;
  viewer.point(Math.min((viewer.cursor ?? first) + (end - first) / FRAMES, end));
  if (viewer.cursor === end) playOrPause();
}

function markLatestEvent({ detail: time }) {
  const latest = events.findLast(({ dataset }) => dataset.time <= time);
  if (latest?.ariaCurrent) return;
  for (const event of events) event.ariaCurrent = event === latest ? "true" : null;
  const list = latest?.closest("ol");
  if (list && !list.matches(":hover")) list.scrollTop = latest.offsetTop - list.clientHeight / 3;
}

play.addEventListener("click", playOrPause);
document.getElementById("chart").addEventListener("cursor", markLatestEvent);
viewer.rest = chart.first;
zoomTo(null);

// The plant's clock. The axis runs in true time, and only its labels jump when the clocks change.

import { offsetAt } from "../charts.js";

const [MINUTE, HOUR, DAY] = [60e3, 3600e3, 86400e3];
const MONTH = 28 * DAY;
const STEPS = [
  ...[1 / 6, 0.5, 1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12, 24, 48, 96, 168, 336].map((hours) => hours * HOUR),
  ...[1, 2, 3].map((months) => months * MONTH),
];

/** As 2026-03-14T08:00:03. */
export function wallTime(ms, zone) {
  return new Date(ms + offsetAt(ms, zone).ms).toISOString().slice(0, 19);
}

export function fullTime(ms, zone) {
  return `${wallTime(ms, zone).replace("T", " ")} ${offsetAt(ms, zone).name}`;
}

/** At most about `most` round times of the plant's day, for plotly's axis. */
export function ticks([first, end], zone, most) {
  const step = STEPS.find((it) => (end - first) / it <= most) ?? STEPS.at(-1);
  const [early, late] = [first, end].map((ms) => offsetAt(ms, zone).ms);
  const walls = roundTimes(first + Math.min(early, late), end + Math.max(early, late), step);
  const found = walls.flatMap((wall) => instantsOf(wall, zone));
  const tickvals = found.filter((ms) => first <= ms && ms <= end).sort((a, b) => a - b);
  const label = (ms) => {
    const wall = wallTime(ms, zone);
    if (step >= MONTH) return wall.slice(0, 7);
    if (wall.endsWith("00:00:00")) return wall.slice(0, 10);
    const time = wall.slice(11, step < MINUTE ? 19 : 16);
    return early === late ? time : `${time} ${offsetAt(ms, zone).name.slice(3)}`;
  };
  return { tickvals, ticktext: tickvals.map(label) };
}

function roundTimes(first, end, step) {
  const times = [];
  const add = (next) => {
    while (next(times.length) <= end) times.push(next(times.length));
  };
  const year = new Date(first).getUTCFullYear();
  if (step >= MONTH) add((count) => Date.UTC(year, (count * step) / MONTH));
  else add((count) => (Math.ceil(first / step) + count) * step);
  return times;
}

/** Two for a time that daylight saving repeats, and none for one that it skips. */
function instantsOf(wall, zone) {
  const offsets = new Set([wall - DAY, wall + DAY].map((ms) => offsetAt(ms, zone).ms));
  return [...offsets].filter((it) => offsetAt(wall - it, zone).ms === it).map((it) => wall - it);
}

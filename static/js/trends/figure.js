// A chart, as dashboard/trends/chart.py describes it, turned into plotly's traces and axes.

import { fullTime, ticks } from "./clock.js";

export const MARGIN = { l: 84, r: 36, t: 4, b: 30 };
const ROW = 24; // px, of a strip or a row of marks
const TITLE = 26; // px above each pane
const LEAST_PANE = 90; // px
const TICK_WIDTH = 110; // px
const LETTER_WIDTH = 8; // px
const NEAR = 0.3; // a limit is drawn when it is within this share of the values' range
const TOUCH = matchMedia("(pointer: coarse)").matches; // there a drag must scroll the page
const SILENT = { hoverinfo: "skip", showlegend: false, mode: "lines" };
const EMPTY = { ...SILENT, x: [null], y: [null] }; // keeps a pane's axis
const LIMIT = { color: "--edge", width: 1, dash: "longdash" };
const DENSE = 500; // buckets, of which a thick line would hide its neighbours

export function leastHeight(chart) {
  return rowsOf(chart).length * ROW + weightOf(chart.panes) * (LEAST_PANE + TITLE) + MARGIN.b;
}

/** `hidden` holds the labels of lines to leave out. */
export function figureOf(chart, range, hidden, { clientWidth, clientHeight }) {
  const [width, height] = [clientWidth - MARGIN.l - MARGIN.r, clientHeight - MARGIN.t - MARGIN.b];
  const rows = rowsOf(chart);
  const top = 1 - (rows.length * ROW) / height;
  const share = top / weightOf(chart.panes);
  const layout = {
    margin: MARGIN,
    showlegend: false,
    hovermode: "closest",
    dragmode: !TOUCH && "zoom",
    modebar: { orientation: "v" },
    annotations: [],
    xaxis: {
      type: "linear",
      anchor: "free",
      position: 0,
      range: [...range],
      uirevision: String(range), // the range is ours to keep
      tickangle: 0,
      automargin: false,
      ...ticks(range, chart.zone, width / TICK_WIDTH),
    },
  };
  const data = chart.panes.flatMap((pane, index) => {
    const [yaxis, y] = [`y${index + 2}`, top - weightOf(chart.panes.slice(0, index)) * share - TITLE / height];
    const lines = pane.lines.filter(({ label }) => !hidden.has(label)).map((it) => within(it, range));
    const seen = lines.filter(({ y }) => y.some(isValue)).reverse(); // the first on top
    const shown = seen.length > 0;
    layout[`yaxis${index + 2}`] = {
      domain: [Math.max(0, top - weightOf(chart.panes.slice(0, index + 1)) * share), y],
      ...{ fixedrange: true, automargin: false, showticklabels: shown, showgrid: shown },
      ...{ nticks: 6, tickformat: "~f", range: shown ? scaleOf(seen, pane) : [0, 1] },
    };
    const place = { xref: "paper", yref: "paper", x: 0, y, xanchor: "left", yanchor: "bottom" };
    const text = `${pane.title}, ${pane.unit}`;
    layout.annotations.push({ ...place, text, showarrow: false, font: { color: "--ink" } });
    const limits = pane.limits.map((at) => ({ ...SILENT, x: range, y: [at, at], line: LIMIT }));
    const bands = seen.filter(({ low }) => low).map(band);
    const traces = shown ? [...bands, ...limits, ...seen.flatMap(lineTraces)] : [EMPTY];
    return traces.map((trace) => ({ ...trace, yaxis }));
  });
  if (!rows.length) return { data, layout };
  layout.yaxis = {
    domain: [top, 1],
    range: [rows.length - 0.5, -0.5],
    ...{ fixedrange: true, automargin: false, showgrid: false },
    ...{ tickvals: rows.map((_, row) => row), ticktext: rows },
  };
  const msPerPixel = (range[1] - range[0]) / width;
  data.push(...stripTraces(chart.strips, range, msPerPixel), markTrace(chart, rows));
  return { data, layout };
}

function weightOf(panes) {
  return panes.reduce((sum, { weight }) => sum + weight, 0);
}

function rowsOf({ strips, marks }) {
  return [...strips.map(({ label }) => label), ...[...new Set(marks.map(({ row }) => row))].sort()];
}

function scaleOf(lines, { limits, least_span: least }) {
  const values = lines.flatMap(({ y, low, high }) => (low ? [...low, ...high] : y)).filter(isValue);
  const [lowest, highest] = [Math.min, Math.max].map((most) => values.reduce((a, b) => most(a, b)));
  const margin = NEAR * Math.max(highest - lowest, least);
  const near = limits.filter((limit) => lowest - margin <= limit && limit <= highest + margin);
  const [low, high] = [Math.min(lowest, ...near), Math.max(highest, ...near)];
  const half = 0.55 * Math.max(high - low, least);
  return [(low + high) / 2 - half, (low + high) / 2 + half];
}

/** Only what is in view, so that it alone sets the scale. */
function within(line, [first, end]) {
  const from = Math.max(0, line.x.findLastIndex((ms) => ms < first));
  const to = line.x.findIndex((ms) => ms > end) + 1 || undefined;
  const columns = ["x", "y", "low", "high"].map((name) => [name, line[name]?.slice(from, to)]);
  return { ...line, ...Object.fromEntries(columns) };
}

function lineTraces({ x, y, step, pen, dash }) {
  const color = `--pen-${pen}`;
  const width = dash !== "solid" || (step && x.length > DENSE) ? 1 : 1.6;
  const traces = [{ ...SILENT, x, y, line: { color, dash, width } }];
  // A value between two gaps makes no line.
  const lone = runsOf(y).flatMap(([first, end]) => (end - first === 1 ? [first] : []));
  const dots = { x: lone.map((row) => x[row]), y: lone.map((row) => y[row]) };
  if (lone.length) traces.push({ ...SILENT, ...dots, mode: "markers", marker: { color, size: 4 } });
  return traces;
}

/** A closed shape for each unbroken run: filling from one line to another would cross the gaps. */
function band({ x, y, low, high, step, pen }) {
  const shape = { x: [], y: [] };
  for (const [first, end] of runsOf(y)) {
    const times = [x[first] - step / 2, ...x.slice(first, end), x[end - 1] + step / 2];
    const edge = (values) => [values[first], ...values.slice(first, end), values[end - 1]];
    shape.x.push(...times, ...times.toReversed(), null);
    shape.y.push(...edge(high), ...edge(low).reverse(), null);
  }
  const line = { width: 0.6, color: `--pen-${pen}/0.35` }; // or a narrow spike would not show
  return { ...SILENT, ...shape, fill: "toself", fillcolor: `--pen-${pen}/0.12`, line };
}

function runsOf(values) {
  const runs = [];
  values.forEach((value, row) => {
    if (!isValue(value)) return;
    if (runs.at(-1)?.[1] === row) runs.at(-1)[1]++;
    else runs.push([row, row + 1]);
  });
  return runs;
}

function stripTraces(strips, [first, last], msPerPixel) {
  const bars = {};
  const labels = { ...SILENT, mode: "text", x: [], y: [], text: [], textfont: { color: "--ink", size: 12 } };
  strips.forEach(({ runs }, row) => {
    for (const [start, end, text, color] of runs) {
      const [from, to] = [Math.max(start, first), Math.min(end, last)];
      if (from > to) continue;
      const bar = (bars[color] ??= { ...SILENT, x: [], y: [], line: { color, width: ROW - 5 } });
      bar.x.push(from, to, null);
      bar.y.push(row, row, null);
      if ((to - from) / msPerPixel < LETTER_WIDTH * (text.length + 3)) continue;
      labels.x.push((from + to) / 2);
      labels.y.push(row);
      labels.text.push(text);
    }
  });
  return [...Object.values(bars), labels];
}

function markTrace({ marks, strips, zone }, rows) {
  const each = (of) => marks.map(of);
  const words = ({ time, title, detail, who }) => [fullTime(time, zone), title, detail, who];
  return {
    mode: "markers",
    x: each(({ time }) => time),
    y: each(({ row }) => rows.indexOf(row, strips.length)),
    hovertext: each((mark) => words(mark).filter(Boolean).join(" · ").slice(0, 160)),
    hoverinfo: "text",
    marker: {
      size: 10,
      symbol: each(({ symbol }) => symbol),
      color: each(({ tone }) => `--${tone || "muted"}`),
    },
  };
}

function isValue(value) {
  return value !== null;
}

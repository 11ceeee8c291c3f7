// Draws a frame's figures from the trend. All the time charts of a screen zoom together.

import { draw, timesShown } from "../charts.js";

const REST_FACTOR = 3; // drawing takes at most a quarter of the browser's time
const LABEL_SHARE = 0.07; // of a chart's width: a narrower shade has no room for its name
const TOUCH = matchMedia("(pointer: coarse)").matches; // there a drag must scroll the page

export class Plots {
  figures = {};
  #trend;
  #zone;
  #zoom = null;
  #drawn = new WeakMap();
  #inView = new WeakMap();
  #pending = false;
  #restUntil = 0;
  #dragging = false;
  #unzoom = document.getElementById("unzoom");
  #watcher = new IntersectionObserver((entries) => this.#noteInView(entries), {
    rootMargin: "100%",
  });

  constructor(trend, zone) {
    this.#trend = trend;
    this.#zone = zone;
    document.getElementById("plotly").addEventListener("load", () => this.redraw());
    this.#unzoom.addEventListener("click", () => this.#zoomTo(null));
    addEventListener(
      "pointerdown",
      ({ target }) => (this.#dragging = !!target.closest(".chart")),
      true,
    );
    for (const end of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(end, () => (this.#dragging = false));
    }
  }

  /** Soon, and once however often it is asked. A hidden tab draws when it is shown again. */
  redraw() {
    if (this.#pending) return;
    this.#pending = true;
    // After the next paint, so that new values are on the screen before the slower charts.
    const rest = () => Math.max(0, this.#restUntil - performance.now());
    requestAnimationFrame(() => setTimeout(() => this.#drawAll(), rest()));
  }

  #drawAll() {
    this.#pending = false;
    if (!window.Plotly || this.#trend.until === null) return;
    const began = performance.now();
    if (this.#dragging) return this.redraw();
    for (const [id, figure] of Object.entries(this.figures)) {
      const element = document.getElementById(id);
      if (element && this.#inView.get(element) !== false) this.#draw(element, figure);
    }
    this.#restUntil = performance.now() + REST_FACTOR * (performance.now() - began);
  }

  #draw(element, figure) {
    const { data, layout } = figure.timed ? this.#filled(figure) : figure;
    const content = JSON.stringify([data, layout]);
    const before = this.#drawn.get(element);
    if (content === before) return;
    this.#drawn.set(element, content);
    draw(
      element,
      data,
      { ...layout, ...(TOUCH && { dragmode: false }) },
      figure.timed && this.#zone,
    );
    if (before) return;
    this.#watcher.observe(element);
    if (figure.timed) this.#followZoom(element);
  }

  #filled({ data, layout, shading, ahead_ms: ahead = 0 }) {
    const { until, window } = this.#trend;
    const range = this.#zoom ?? [until - window, until + ahead];
    const lines = data.map(({ source, ...trace }) => ({
      ...trace,
      ...(source && this.#trend.line(...source, ...range)),
    }));
    // An empty line is kept, unlisted, so that its axis stays.
    const unlisted = { x: [range[0]], y: [null], showlegend: false };
    const traces = lines.map((trace) => (trace.x.length ? trace : { ...trace, ...unlisted }));
    const shapes = [...layout.shapes, ...(shading ? this.#shades(shading, range) : [])];
    // The range is ours to keep, so plotly must not hold on to an old one.
    const xaxis = { ...layout.xaxis, range, uirevision: String(range) };
    return { data: traces, layout: { ...layout, ...bareAxes(lines, layout), shapes, xaxis } };
  }

  #shades({ source, shades }, [from, to]) {
    return this.#trend.runs(...source, from, to).map(({ value, start, end }) => {
      const [name, fillcolor] = shades[value];
      const [x0, x1] = [Math.max(start, from), Math.min(end, to)];
      const text = x1 - x0 > LABEL_SHARE * (to - from) ? name : "";
      const label = { text, textposition: "bottom left", font: { size: 12 } };
      const box = { type: "rect", x0, x1, yref: "paper", y0: 0, y1: 1, layer: "below" };
      return { ...box, fillcolor, label, line: { width: 0 } };
    });
  }

  #followZoom(element) {
    element.on("plotly_relayout", (change) => {
      if ("xaxis.range[0]" in change || "xaxis.range[1]" in change)
        this.#zoomTo(timesShown(element));
      else if ("xaxis.range" in change || "xaxis.autorange" in change) this.#zoomTo(null);
    });
  }

  #zoomTo(range) {
    this.#zoom = range;
    this.#unzoom.hidden = !range;
    this.#restUntil = 0;
    this.redraw();
  }

  #noteInView(entries) {
    for (const { target, isIntersecting } of entries) this.#inView.set(target, isIntersecting);
    this.redraw();
  }
}

/** With nothing to scale an axis to, plotly makes its numbers up. */
function bareAxes(lines, layout) {
  const empty = lines.filter(({ yaxis }) => !lines.some((it) => it.yaxis === yaxis && it.x.length));
  const names = empty.map(({ yaxis }) => yaxis.replace("y", "yaxis"));
  const bare = { showticklabels: false, showgrid: false };
  return Object.fromEntries(names.map((name) => [name, { ...layout[name], ...bare }]));
}

// A chart with a cursor. The table beside it gives each line's value at the cursor's time.

import { draw } from "../charts.js";
import { fullTime } from "./clock.js";
import { MARGIN, figureOf, leastHeight } from "./figure.js";

const NO_VALUE = "—";
const STATE_LASTS_MS = 60_000; // after it was last seen: a shorter silence is never a gap

export class Viewer {
  chart;
  range;
  cursor = null; // ms, where the reader has put it
  rest; // ms: where values are read while there is no cursor
  followsPointer = true;
  #element = document.getElementById("chart");
  #slider = document.getElementById("slider");
  #rule = Object.assign(document.createElement("div"), { className: "cursor", hidden: true });
  #hidden = new Set();
  #onZoom;
  #dragging = false;
  #owed = false;

  /** `onZoom` gets the range that the reader asks for, or null for the whole. */
  constructor(onZoom) {
    this.#onZoom = onZoom;
    this.#followPointer();
    this.#slider.addEventListener("input", () => {
      this.point(this.#timeAt(this.#slider.value / this.#slider.max));
    });
    document.addEventListener("click", ({ target }) => {
      const { time, line, shift = 0, scale = 1 } = target.closest("button")?.dataset ?? {};
      if (time) this.point(Number(time));
      if (line) this.#toggle(line);
      if (!shift && scale === 1) return;
      onZoom([-0.5, 0.5].map((side) => this.#timeAt(0.5 + Number(shift) + side * scale)));
    });
    addEventListener("resize", () => this.show());
  }

  show(chart = this.chart, range = this.range) {
    this.#owed = this.#dragging; // drawing would end the drag
    this.chart = chart;
    this.range = range;
    this.point(this.cursor);
    for (const button of document.querySelectorAll("[data-line]")) {
      button.ariaPressed = !this.#hidden.has(button.dataset.line);
    }
    if (this.#owed) return;
    const element = this.#element;
    const isNew = !element.data;
    element.style.setProperty("--least", `${leastHeight(chart)}px`);
    const { data, layout } = figureOf(chart, range, this.#hidden, element);
    draw(element, data, layout);
    if (!isNew) return;
    element.append(this.#rule);
    element.on("plotly_relayout", (change) => {
      if ("xaxis.range[0]" in change) this.#onZoom([...element.layout.xaxis.range]);
      else if ("xaxis.range" in change || "xaxis.autorange" in change) this.#onZoom(null);
    });
  }

  point(cursor) {
    const [first, end] = this.range;
    this.cursor = cursor !== null && first <= cursor && cursor <= end ? cursor : null;
    const time = Math.round(this.cursor ?? Math.max(first, Math.min(this.rest, end)));
    const share = (time - first) / (end - first);
    const text = fullTime(time, this.chart.zone);
    this.#rule.hidden = this.cursor === null;
    this.#rule.style.left = `calc(${MARGIN.l}px + ${share} * (100% - ${MARGIN.l + MARGIN.r}px))`;
    this.#slider.value = share * this.#slider.max;
    this.#slider.ariaValueText = document.getElementById("cursor-time").textContent = text;
    const values = this.chart.panes.flatMap(({ lines, decimals }) =>
      lines.map((line) => valueAt(line, time)?.toFixed(decimals) ?? NO_VALUE),
    );
    const states = this.chart.strips.map(({ runs }) => stateAt(runs, time) ?? NO_VALUE);
    const cells = document.querySelectorAll("[data-cursor]");
    [...states, ...values].forEach((value, row) => (cells[row].textContent = value));
    this.#element.dispatchEvent(new CustomEvent("cursor", { detail: time }));
  }

  #toggle(label) {
    if (!this.#hidden.delete(label)) this.#hidden.add(label);
    this.show();
  }

  #timeAt(share) {
    return this.range[0] + share * (this.range[1] - this.range[0]);
  }

  #followPointer() {
    const element = this.#element;
    const follow = ({ clientX }) => {
      const { left, width } = element.getBoundingClientRect();
      this.point(this.#timeAt((clientX - left - MARGIN.l) / (width - MARGIN.l - MARGIN.r)));
    };
    element.addEventListener("pointermove", (event) => this.followsPointer && follow(event));
    element.addEventListener("pointerdown", (event) => {
      this.#dragging = true;
      follow(event);
    });
    for (const end of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(end, () => {
        this.#dragging = false;
        setTimeout(() => this.#owed && this.show()); // after plotly has seen the drag end
      });
    }
  }
}

function stateAt(runs, time) {
  return runs.findLast(([start, end]) => start <= time && time <= end + STATE_LASTS_MS)?.[2];
}

/** Of the nearest point, unless that is a gap or too far away. */
function valueAt({ x, y, reach }, time) {
  const next = x.findIndex((ms) => ms >= time);
  const row = next < 0 ? x.length - 1 : next - (time - x[next - 1] < x[next] - time);
  return Math.abs(x[row] - time) <= reach ? y[row] : null;
}

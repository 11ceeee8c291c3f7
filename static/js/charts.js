// Plotly in the house style. A page includes "parts/charts.html", then either calls `draw` or has
//   <div class="chart" data-figure="ID" data-zone="Asia/Shanghai"></div>
//   {{ figure|json_script:"ID" }}
// where the figure is {"data": [...], "layout": {...}}.

// Plotly's own words and names of months are English. Other languages get dates in figures.
const LANGUAGE = document.documentElement.lang;
const LOCALE = {
  dictionary: JSON.parse(document.getElementById("chart-words")?.textContent ?? "{}"),
  format: { month: "%Y-%m", dayMonth: "%m-%d", dayMonthYear: "%Y-%m-%d" },
};
const CONFIG = {
  ...(LANGUAGE !== "en" && { locale: LANGUAGE, locales: { [LANGUAGE]: LOCALE } }),
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: "reset",
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
};
const AXIS = {
  gridcolor: "--rule/0.6",
  linecolor: "--rule",
  zeroline: false,
  automargin: true,
  ticklabelstandoff: 3,
};
const THEME = {
  paper_bgcolor: "--surface/0",
  plot_bgcolor: "--surface/0",
  colorway: ["--pen-1", "--pen-2", "--pen-3", "--pen-4", "--pen-5"],
  font: { color: "--muted", size: 13, family: getComputedStyle(document.body).fontFamily },
  margin: { l: 56, r: 12, t: 28, b: 28 },
  legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  hoverlabel: { bgcolor: "--raised", bordercolor: "--edge", font: { color: "--ink" } },
  modebar: { bgcolor: "--surface", color: "--edge", activecolor: "--ink" },
  separators: ".",
  xaxis: AXIS,
  yaxis: { ...AXIS, exponentformat: "none" },
};
const LABELS = new Set(["name", "text", "hovertext", "ticktext"]);
const TIMES = new Set(["x", "x0", "x1"]);

const drawn = new Map(); // each chart's last arguments, to draw it again in another theme
const colours = new Map();
const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.offsetParent) Plotly.Plots.resize(target);
});

/**
 * Draw or update a chart, and keep the user's zoom.
 *
 * A colour may be a stylesheet variable with an optional opacity: "--pen-2", "--alarm/0.2".
 * Names and texts are shown as plain text. A null in `y` is a gap in the line.
 * With `zone`, every x is in milliseconds since 1970 and is shown in that time zone.
 */
export function draw(element, data, layout = {}, zone = undefined) {
  const isNew = !drawn.has(element);
  drawn.set(element, [data, layout, zone]);
  let figure = { data, layout: { template: { layout: THEME }, uirevision: "kept", ...layout } };
  let toWall;
  if (zone) [figure, toWall] = withTimeAxis(figure, zone);
  const done = Plotly.react(element, { ...prepared(figure, "", toWall), config: CONFIG });
  if (isNew) resizes.observe(element);
  return done;
}

/** The stretch that a chart with a time axis shows, in milliseconds since 1970. */
export function timesShown(element) {
  const offset = offsetsOf(...drawn.get(element)).late.ms;
  // Plotly leaves off the end of a time that is all zeros.
  const whole = (wall) => wall + "0000-01-01T00:00:00".slice(wall.length);
  const wallMs = (wall) => Date.parse(`${whole(wall).replace(" ", "T").slice(0, 23)}Z`);
  return element.layout.xaxis.range.map((wall) => wallMs(wall) - offset);
}

/** Plotly reads tags in labels, links among them. */
function plainText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

// Plotly knows no time zones. One offset serves the whole axis, so that a line neither folds back
// nor breaks when the clocks change; an axis that spans such a change names its offset.
function withTimeAxis({ data, layout }, zone) {
  const { early, late } = offsetsOf(data, layout, zone);
  const toWall = (ms) => (ms === null ? null : new Date(ms + late.ms).toISOString().slice(0, -1));
  const xaxis = { type: "date", hoverformat: "%Y-%m-%d %H:%M:%S", ...layout.xaxis };
  if (xaxis.range) xaxis.range = xaxis.range.map(toWall);
  if (early.ms !== late.ms) xaxis.title = { text: late.name };
  return [{ data, layout: { hovermode: "x unified", ...layout, xaxis } }, toWall];
}

function offsetsOf(data, layout, zone) {
  const ends = layout.xaxis?.range ?? data.flatMap(({ x }) => (x?.length ? [x[0], x.at(-1)] : []));
  const known = ends.filter(Number.isFinite);
  if (!known.length) known.push(Date.now());
  return { early: offsetAt(Math.min(...known), zone), late: offsetAt(Math.max(...known), zone) };
}

export function offsetAt(ms, timeZone) {
  const label = new Date(ms).toLocaleString("en", { timeZone, timeZoneName: "longOffset" });
  const [offset, sign, hours, minutes] = label.match(/([+-])(\d\d):(\d\d)$/) ?? ["", "+", 0, 0];
  return { name: `UTC${offset}`, ms: Number(`${sign}1`) * (hours * 60 + Number(minutes)) * 60_000 };
}

function prepared(value, key, toWall) {
  if (Array.isArray(value)) return value.map((item) => prepared(item, key, toWall));
  if (typeof value === "number") return toWall && TIMES.has(key) ? toWall(value) : value;
  if (typeof value === "string") {
    if (/color/.test(key) && value.startsWith("--")) return colour(value);
    return LABELS.has(key) ? plainText(value) : value;
  }
  if (value === null || typeof value !== "object") return value;
  const onAxis = key !== "legend" && key !== "title" && !/paper|domain/.test(value.xref);
  const entries = Object.entries(value);
  return Object.fromEntries(entries.map(([k, v]) => [k, prepared(v, k, onAxis && toWall)]));
}

function colour(name) {
  if (!colours.has(name)) {
    const [variable, opacity = 1] = name.split("/");
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = `var(${variable})`;
    const [red, green, blue] = getComputedStyle(probe).color.match(/\d+/g);
    probe.remove();
    colours.set(name, `rgba(${red},${green},${blue},${opacity})`);
  }
  return colours.get(name);
}

document.addEventListener("themechange", () => {
  colours.clear();
  for (const [element, [data, layout, zone]] of drawn) draw(element, data, layout, zone);
});

for (const element of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(document.getElementById(element.dataset.figure).textContent);
  draw(element, data, layout, element.dataset.zone);
}

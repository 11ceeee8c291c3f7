// Draws the charts of a control-room screen from its frames.

import "../live.js";
import { Plots } from "./plots.js";
import { Trend } from "./trend.js";

const start = JSON.parse(document.getElementById("start").textContent);
const trend = new Trend(start.trendUrl, start.limits, () => plots.redraw());
const plots = new Plots(trend, start.zone);

function show(frame) {
  plots.figures = frame.figures;
  trend.add(frame.trend);
}

show(start.frame);
document.getElementById("live").addEventListener("frame", ({ detail }) => show(detail));

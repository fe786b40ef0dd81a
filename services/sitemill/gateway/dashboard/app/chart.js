// Draws pages a second over time.

import { h, svg } from "./dom.js";
import { decimal, duration } from "./format.js";

const [WIDTH, HEIGHT] = [1000, 100];

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 4, 6, 8, 10].find((step) => step * unit >= value);
}

/** `points` are pairs of seconds and a rate. */
export function rateChart(title, points, live) {
  const peak = Math.max(0, ...points.map(([, rate]) => rate));
  const drawn = points.length > 1;
  return h("figure", { class: "card chart", "data-key": "chart" },
    h("figcaption", {}, h("h2", {}, title), drawn && h("span", { class: "help" }, `Peak ${decimal(peak)}`)),
    drawn ? plot(points, peak, live) : h("p", { class: "waiting help" }, "Measuring…"),
  );
}

function plot(points, peak, live) {
  const [start] = points[0];
  const span = points.at(-1)[0] - start;
  const top = roundUp(Math.max(1, peak * 1.05));
  const line = points.map(([time, rate]) => `${((time - start) / span) * WIDTH},${(1 - rate / top) * HEIGHT}`).join(" ");
  const label = `${decimal(points.at(-1)[1])} pages a second at the end of ${duration(span)}; the peak was ${decimal(peak)}`;
  const ticks = (axis, texts) => h("div", { class: axis, "aria-hidden": "true" }, texts.map((text) => h("span", {}, text)));
  return h("div", { class: "plot" },
    ticks("y", [top, top / 2, 0].map(decimal)),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
      svg("path", { d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${WIDTH}`).join("") }),
      svg("polygon", { points: `0,${HEIGHT} ${line} ${WIDTH},${HEIGHT}` }),
      svg("polyline", { points: line }),
    ),
    ticks("x", [`${duration(span)} ${live ? "ago" : "earlier"}`, live ? "now" : "last seen"]),
  );
}

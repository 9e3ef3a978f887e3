import { card, html, svg } from "./dom.js";
import { compact, count, time } from "./format.js";

/** @typedef {import("./api.js").Version} Version */

const WIDTH = 500;
const HEIGHT = 150;
const LEFT = 42;
const RIGHT = WIDTH - 8;
const TOP = 10;
const BOTTOM = HEIGHT - 24;
const DAY = 86_400_000;

/**
 * A step chart of one figure over commit time. The timeline holds the same numbers as a table.
 * @param {string} title
 * @param {"rows" | "files"} figure
 * @param {Version[]} versions oldest first; at least one
 * @returns {HTMLElement}
 */
export function chart(title, figure, versions) {
  const start = versions[0].time;
  const span = versions[versions.length - 1].time - start;
  const top = roundUp(Math.max(...versions.map((version) => version[figure] ?? 0)));
  /** @type {(value: number) => number} */
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * value) / top;
  const points = versions.map((version) => ({
    version,
    x: span === 0 ? RIGHT : LEFT + ((RIGHT - LEFT) * (version.time - start)) / span,
    y: y(version[figure] ?? 0),
  }));
  const last = points[points.length - 1];
  const line = `M${LEFT},${points[0].y}${points.map((point) => `H${point.x}V${point.y}`).join("")}`;
  const marker = svg("circle", { r: 4 });
  const drawing = svg(
    "svg",
    {
      class: `chart ${figure}`,
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": title,
    },
    ...[0, top / 2, top].flatMap((value) => [
      svg("line", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
      svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, compact(value)),
    ]),
    ...timeLabels(start, span),
    svg("path", { class: "area", d: `${line}V${BOTTOM}H${LEFT}Z` }),
    svg("path", { class: "line", d: line }),
    marker,
  );

  const readout = html("p", { class: "readout quiet" });
  /** @type {(point: typeof last) => void} */
  const mark = ({ version, x, y }) => {
    marker.setAttribute("cx", String(x));
    marker.setAttribute("cy", String(y));
    const value = html("b", {}, count(version[figure]));
    readout.replaceChildren(value, ` at version ${version.version}, ${time(version.time)}`);
  };
  drawing.addEventListener("pointermove", (event) => {
    const box = drawing.getBoundingClientRect();
    const x = ((event.clientX - box.left) / box.width) * WIDTH;
    mark(points.reduce((a, b) => (Math.abs(b.x - x) <= Math.abs(a.x - x) ? b : a)));
  });
  drawing.addEventListener("pointerleave", () => mark(last));
  mark(last);
  return card(title, "", readout, drawing);
}

/**
 * The next number up whose half is also round and whole.
 * @param {number} value
 * @returns {number}
 */
function roundUp(value) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(Math.max(value, 1) / 2)));
  return Math.max(1, Math.ceil(value / unit)) * unit;
}

/**
 * @param {number} start
 * @param {number} span
 * @returns {SVGElement[]}
 */
function timeLabels(start, span) {
  const format = new Intl.DateTimeFormat(
    undefined,
    span > DAY ? { dateStyle: "medium" } : { timeStyle: "medium" },
  );
  /** @type {[number, string][]} */
  const labels = [
    [0, "start"],
    [0.5, "middle"],
    [1, "end"],
  ];
  return labels.slice(span === 0 ? 2 : 0).map(([share, anchor]) => {
    const place = { x: LEFT + (RIGHT - LEFT) * share, y: HEIGHT - 5, "text-anchor": anchor };
    return svg("text", place, format.format(start + span * share));
  });
}

import { card, grid, html } from "./dom.js";
import { badge, count, counted, fullName } from "./format.js";
import { link } from "./routes.js";

/** @typedef {import("./api.js").State} State */

/** @type {[State, string][]} */
const MEANINGS = [
  ["current", "Matched Delta's log when last checked"],
  ["behind", "Being translated, or failing"],
  ["refused", "Cannot be served exactly"],
  ["not-loaded", "Translated on first use"],
];

/**
 * @param {string} warehouse
 * @param {import("./api.js").Entry[]} entries
 * @returns {HTMLElement}
 */
export function overview(warehouse, entries) {
  const tiles = MEANINGS.map(([state, meaning]) =>
    html(
      "div",
      {},
      html("dt", {}, badge(state)),
      html("dd", {}, count(entries.filter((entry) => entry.state === state).length)),
      html("dd", { class: "meaning quiet" }, meaning),
    ),
  );
  const troubled = entries
    .filter((entry) => entry.state === "refused" || entry.state === "behind")
    .map((entry) => [
      html("a", { href: link(warehouse, entry) }, fullName(entry)),
      badge(entry.state),
      entry.problem,
    ]);
  const calm =
    entries.length === 0
      ? "There are no Delta tables here that you may read."
      : "No table is behind or refused. Choose one to see its schema, history and how to connect.";
  const total = html("span", { class: "quiet" }, counted(entries.length, "table"));
  return html(
    "article",
    { id: "overview" },
    html("header", { class: "title" }, html("h1", {}, warehouse), total),
    html("dl", { class: "figures card" }, ...tiles),
    card(
      "Needs attention",
      "",
      troubled.length > 0
        ? grid(["Table", "State", "Why"], troubled)
        : html("p", { class: "empty quiet" }, calm),
    ),
  );
}

import { card, grid, html } from "./dom.js";
import { badge, count, counted, fullName } from "./format.js";
import { link } from "./routes.js";

/** @typedef {import("./api.js").State} State */

/** @type {[State, string][]} */
const MEANINGS = [
  ["current", "Just compared with Delta's log"],
  ["behind", "Has commits to translate, or is failing"],
  ["refused", "Cannot be served exactly"],
  ["unchecked", "Open a table to check it"],
];

/**
 * @param {string} warehouse
 * @param {import("./api.js").Entry[]} entries
 * @param {HTMLElement | null} access the card that only admins get
 * @returns {HTMLElement}
 */
export function overview(warehouse, entries, access) {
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
    .filter((entry) => entry.state !== "current" && entry.state !== "unchecked")
    .map((entry) => [
      html("a", { href: link(warehouse, entry) }, fullName(entry)),
      badge(entry.state),
      entry.problem,
    ]);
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
        : html("p", { class: "empty quiet" }, calm(entries)),
    ),
    access,
  );
}

/**
 * What can be said of a list in which no table is known to be in trouble.
 * @param {import("./api.js").Entry[]} entries
 * @returns {string}
 */
function calm(entries) {
  const unchecked = entries.filter((entry) => entry.state === "unchecked").length;
  if (entries.length === 0) {
    return "There are no Delta tables here that you may read.";
  }
  return unchecked > 0
    ? `Not checked: ${counted(unchecked, "table")}. Any of those may be behind or refused.`
    : "No table is behind or refused. Choose one to see its schema, history and how to connect.";
}

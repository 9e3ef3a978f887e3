import { html } from "./dom.js";

/** @typedef {import("./api.js").State} State */

/** @type {Record<State, string>} */
export const STATES = {
  current: "Current",
  behind: "Behind",
  refused: "Refused",
  unchecked: "Not checked",
  gone: "Gone",
};

const WHOLE = new Intl.NumberFormat();
const COMPACT = new Intl.NumberFormat(undefined, {
  notation: "compact",
  maximumSignificantDigits: 3,
});
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];

/** @type {(value: number | null) => string} */
export const count = (value) => (value === null ? "–" : WHOLE.format(value));

/** @type {(value: number) => string} */
export const compact = (value) => COMPACT.format(value);

/** @type {(millis: number) => string} */
export const time = (millis) => TIME.format(millis);

/** @type {(value: number, noun: string) => string} */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/**
 * As in a grant, backticks keep a name with a dot apart from two names.
 * @type {(part: string) => string}
 */
const quoted = (part) => (/[.`*]/.test(part) ? `\`${part.replaceAll("`", "``")}\`` : part);

/** @type {(table: import("./api.js").TableName) => string} */
export const fullName = (table) => [...table.namespace, table.name].map(quoted).join(".");

/** @type {(table: import("./api.js").TableName) => HTMLElement[]} */
export const nameParts = (table) => [
  html("span", { class: "quiet" }, `${table.namespace.map(quoted).join(".")}.`),
  html("span", { class: "leaf" }, quoted(table.name)),
];

/** @type {(text: string) => string} */
export const sentence = (text) =>
  `${text.charAt(0).toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`;

/** @type {(state: State) => HTMLElement} */
export const badge = (state) => html("span", { class: `badge ${state}` }, STATES[state]);

/**
 * @param {number | null} value
 * @returns {string}
 */
export function bytes(value) {
  if (value === null) {
    return "–";
  }
  const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), BYTE_UNITS.length - 1);
  return `${Number((value / 1000 ** power).toFixed(1))} ${BYTE_UNITS[power]}`;
}

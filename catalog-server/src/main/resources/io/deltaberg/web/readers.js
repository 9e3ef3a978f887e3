import { card, grid, html } from "./dom.js";

/** @typedef {{cause: string, remedy: string | null}} Finding */
/** @typedef {{title: string, version: string, status: keyof typeof STATUSES, faults: Finding[], "history-from": number | null}} Fit */

/** Each status has its words, and the table state whose colour it takes. */
const STATUSES = {
  reads: ["Reads it", "current"],
  fails: ["Fails", "behind"],
  refused: ["Refused", "refused"],
  misreads: ["Misreads it", "refused"],
};

/**
 * @param {Fit[]} fits
 * @returns {HTMLElement}
 */
export function readerFits(fits) {
  const rows = fits.map((fit) => {
    const [words, state] = STATUSES[fit.status];
    return [
      `${fit.title} ${fit.version}`,
      html("span", { class: `badge ${state}` }, words),
      html("div", { class: "findings" }, ...findings(fit)),
    ];
  });
  return card("Readers", "", grid(["Reader", "This table", "Why, and what would help"], rows));
}

/**
 * @param {Fit} fit
 * @returns {HTMLElement[]}
 */
function findings({ faults, "history-from": historyFrom }) {
  const lines = faults
    .filter(({ remedy }) => remedy !== null)
    .map(({ cause, remedy }) => {
      // The settings to paste come between backticks.
      const parts = `${remedy}.`
        .split(/`(tables: \{.*\}\})`/)
        .map((part, i) => (i % 2 === 0 ? part : html("code", {}, part)));
      return html("p", {}, `${cause}. `, ...parts);
    });
  if (historyFrom !== null) {
    lines.push(
      html("p", {}, `It would misread versions before ${historyFrom}, so it is not offered them.`),
    );
  }
  return lines;
}

/**
 * @param {Record<string, string>} causes by column
 * @returns {HTMLElement[]}
 */
export function leftOutColumns(causes) {
  return Object.entries(causes).map(([column, cause]) =>
    html(
      "p",
      { class: "notice behind" },
      "Served without ",
      html("code", {}, column),
      `, which ${cause}.`,
    ),
  );
}

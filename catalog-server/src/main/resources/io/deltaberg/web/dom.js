/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * Makes an HTML element. Strings become text nodes, so nothing from a table is ever markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/**
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 * @returns {E}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) {
    throw new Error(`The page has no ${type.name} #${id}`);
  }
  return element;
}

/**
 * @param {string} title
 * @param {string} note
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function card(title, note, ...children) {
  const heading = html("header", {}, html("h2", {}, title), html("span", { class: "quiet" }, note));
  return html("section", { class: "card", "aria-label": title }, heading, ...children);
}

/**
 * A table that scrolls under its headings. A heading that starts with # is set to the right.
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @returns {HTMLElement}
 */
export function grid(headings, rows) {
  const aligned = headings.map((heading) => ({ class: heading.startsWith("#") ? "number" : "" }));
  const head = headings.map((heading, i) => html("th", aligned[i], heading.replace(/^#/, "")));
  const body = html("tbody");
  for (const row of rows) {
    body.append(html("tr", {}, ...row.map((cell, i) => html("td", aligned[i], cell))));
  }
  const table = html("table", {}, html("thead", {}, html("tr", {}, ...head)), body);
  return html("div", { class: "grid", tabindex: 0 }, table);
}

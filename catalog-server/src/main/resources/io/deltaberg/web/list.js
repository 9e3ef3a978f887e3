import { byId, html } from "./dom.js";
import { count, counted, fullName, nameParts, STATES } from "./format.js";
import { link } from "./routes.js";

/** @typedef {import("./api.js").Entry} Entry */
/** @typedef {{entry: Entry, text: string, item: HTMLLIElement, anchor: HTMLAnchorElement}} Row */

const SEARCH = "deltaberg.search";

/**
 * What a search compares: case, accents, Unicode form and quoting do not count.
 * @type {(text: string) => string}
 */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f`]/g, "")
    .toLowerCase();

/** The searchable list of tables. It is one tab stop; the arrow keys move within it. */
export class TableList {
  #search = byId("search", HTMLInputElement);
  #filters = byId("filters", HTMLFieldSetElement);
  #list = byId("tables", HTMLUListElement);
  #count = byId("table-count", HTMLParagraphElement);
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {Row[]} */
  #shown = [];
  /** @type {Map<string, {button: HTMLButtonElement, total: HTMLElement}>} */
  #chips = new Map();
  #state = "";
  #selected = "";

  constructor() {
    for (const [state, label] of Object.entries(STATES).filter(([state]) => state !== "gone")) {
      const total = html("b");
      const button = html("button", { type: "button", class: `chip ${state}` }, label, total);
      button.addEventListener("click", () => this.filterBy(this.#state === state ? "" : state));
      this.#chips.set(state, { button, total });
      this.#filters.append(button);
    }
    this.#search.value = sessionStorage.getItem(SEARCH) ?? "";
    this.#search.addEventListener("input", () => {
      sessionStorage.setItem(SEARCH, this.#search.value);
      this.filterBy(this.#state);
    });
    this.#search.addEventListener("keydown", (event) => {
      if (event.key === "ArrowDown" || event.key === "Enter") {
        event.preventDefault();
        this.#shown[0]?.anchor[event.key === "Enter" ? "click" : "focus"]();
      }
    });
    this.#list.addEventListener("keydown", (event) => this.#move(event));
    document.addEventListener("keydown", (event) => {
      if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
        event.preventDefault();
        this.#search.select();
        this.#search.focus();
      }
    });
  }

  /** @returns {Entry[]} */
  entries() {
    return [...this.#rows.values()].map((row) => row.entry);
  }

  /**
   * Rows that stay are kept, and with them the focus and the scroll position.
   * @param {string} warehouse
   * @param {Entry[]} entries
   */
  show(warehouse, entries) {
    const rows = new Map();
    for (const entry of entries) {
      const href = link(warehouse, entry);
      rows.set(href, paint(this.#rows.get(href) ?? newRow(href, entry), entry));
    }
    this.#rows = rows;
    this.#render();
  }

  /**
   * @param {string} warehouse
   * @param {Entry} entry
   */
  update(warehouse, entry) {
    const row = this.#rows.get(link(warehouse, entry));
    if (row) {
      paint(row, entry);
      this.#render();
    }
  }

  /** Shows no table as current any more, until the server has confirmed it again. */
  doubt() {
    for (const row of this.#rows.values()) {
      if (row.entry.state === "current") {
        paint(row, { ...row.entry, state: "unchecked" });
      }
    }
    this.#render();
  }

  /** Leaves nothing of the last user's. */
  clear() {
    sessionStorage.removeItem(SEARCH);
    this.#search.value = "";
    this.#state = "";
    this.show("", []);
  }

  /** @param {string} href */
  select(href) {
    if (href !== this.#selected) {
      this.#selected = this.#rows.has(href) ? href : "";
      this.#render();
      this.#rows.get(href)?.item.scrollIntoView({ block: "nearest" });
    }
  }

  /** @param {string} state empty for every state */
  filterBy(state) {
    this.#state = state;
    this.#render();
    this.#list.scrollTop = 0;
  }

  #render() {
    const typed = this.#search.value.trim();
    const query = folded(typed);
    const words = query.split(/\s+/);
    /** @type {(row: Row) => number} */
    const closeness = ({ entry, text }) =>
      [fullName(entry) === typed, text === query, text.endsWith(`.${query}`)].reduce(
        (score, holds) => 2 * score + Number(holds),
        0,
      );
    const found = [...this.#rows.values()].filter((row) =>
      words.every((word) => row.text.includes(word)),
    );
    if (query !== "") {
      // Enter opens the first, so a table that is named in full must come before its look-alikes.
      found.sort((a, b) => closeness(b) - closeness(a));
    }
    for (const [state, { button, total }] of this.#chips) {
      total.textContent = count(found.filter((row) => row.entry.state === state).length);
      button.ariaPressed = String(state === this.#state);
    }
    const shown = found.filter((row) => this.#state === "" || row.entry.state === this.#state);
    if (shown.length !== this.#shown.length || shown.some((row, i) => row !== this.#shown[i])) {
      const items = document.createDocumentFragment();
      for (const row of shown) {
        items.append(row.item);
      }
      this.#list.replaceChildren(items);
      this.#shown = shown;
    }
    this.#markSelected();
    const total = counted(this.#rows.size, "table");
    const summary = shown.length === this.#rows.size ? total : `${count(shown.length)} of ${total}`;
    if (this.#count.textContent !== summary) {
      this.#count.textContent = summary;
    }
  }

  #markSelected() {
    for (const anchor of this.#list.querySelectorAll("[tabindex='0'], [aria-current]")) {
      anchor.setAttribute("tabindex", "-1");
      anchor.removeAttribute("aria-current");
    }
    const selected = this.#rows.get(this.#selected);
    const visible = selected?.item.isConnected ? selected : undefined;
    visible?.anchor.setAttribute("aria-current", "page");
    (visible ?? this.#shown[0])?.anchor.setAttribute("tabindex", "0");
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const at = this.#shown.findIndex((row) => row.anchor === event.target);
    const last = this.#shown.length - 1;
    const to = { ArrowDown: Math.min(at + 1, last), ArrowUp: at - 1, Home: 0, End: last }[
      event.key
    ];
    if (to !== undefined) {
      event.preventDefault();
      (this.#shown[to]?.anchor ?? this.#search).focus();
    }
  }
}

/**
 * @param {string} href
 * @param {Entry} entry
 * @returns {Row}
 */
function newRow(href, entry) {
  const name = html("span", { class: "name" }, ...nameParts(entry));
  const anchor = html("a", { href, tabindex: -1 }, name, html("small"));
  return { entry, text: folded(fullName(entry)), item: html("li", {}, anchor), anchor };
}

/**
 * @param {Row} row
 * @param {Entry} entry
 * @returns {Row}
 */
function paint(row, entry) {
  row.entry = entry;
  const note = row.anchor.children[1];
  const text = entry.state === "current" ? `v${entry.version}` : STATES[entry.state].toLowerCase();
  if (note.textContent !== text) {
    note.textContent = text;
    row.anchor.className = entry.state;
  }
  return row;
}

import { isSignedIn } from "./api.js";
import { chart } from "./chart.js";
import { card, grid, html } from "./dom.js";
import { badge, bytes, count, counted, time } from "./format.js";
import { snippets } from "./snippets.js";

/** @typedef {import("./api.js").Details} Details */
/** @typedef {import("./api.js").Published} Published */
/** @typedef {import("./api.js").Version} Version */
/** @typedef {import("./dom.js").Child} Child */

/** The client whose snippet was last chosen; it carries over to the next table. */
let chosenClient = 0;

/**
 * @param {import("./api.js").TableName} table
 * @param {...Child} beside
 * @returns {HTMLElement}
 */
export function tableHeading(table, ...beside) {
  const namespace = html("span", { class: "quiet" }, `${table.namespace.join(".")}.`);
  return html("header", { class: "title" }, html("h1", {}, namespace, table.name), ...beside);
}

/**
 * @param {string} warehouse
 * @param {Details} table
 * @param {() => void} onRefresh
 * @returns {HTMLElement}
 */
export function tableDetails(warehouse, table, onRefresh) {
  const refresh = html("button", { id: "refresh", type: "button", class: "primary" }, "Refresh");
  refresh.addEventListener("click", () => {
    refresh.disabled = true;
    refresh.textContent = "Refreshing…";
    onRefresh();
  });
  return html(
    "article",
    {},
    tableHeading(table, badge(table.state), table["may-refresh"] && refresh),
    table.refusal && refusal(table.refusal),
    table.state === "behind" && html("p", { class: "notice behind" }, table.problem),
    ...(table.published ? published(warehouse, table, table.published) : []),
  );
}

/**
 * @param {import("./api.js").Refusal} refusal
 * @returns {HTMLElement}
 */
function refusal({ reason, remedy }) {
  // The settings to paste come between backticks.
  const remedyParts = remedy
    .split(/`(tables: \{.*?\}\})`/)
    .map((part, i) => (i % 2 === 0 ? part : html("code", {}, part)));
  return html(
    "section",
    { class: "notice refused", "aria-label": "Refusal" },
    html("h2", {}, "Iceberg readers cannot be given this table exactly"),
    html(
      "dl",
      {},
      html("dt", {}, "Cause"),
      html("dd", {}, `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`),
      html("dt", {}, "Remedy"),
      html("dd", {}, ...remedyParts, "."),
    ),
  );
}

/**
 * @param {string} warehouse
 * @param {Details} table
 * @param {Published} published
 * @returns {HTMLElement[]}
 */
function published(warehouse, table, published) {
  const { versions, "metadata-location": metadataLocation } = published;
  const latest = versions[versions.length - 1];
  const figures = {
    "Delta version": String(latest.version),
    Rows: count(latest.rows),
    "Data files": count(latest.files),
    Size: bytes(latest.bytes),
    "Iceberg format": `v${published["format-version"]}`,
  };
  const uri = new URL(".", location.href).href.slice(0, -1);
  return [
    html("p", { class: "location quiet" }, "Metadata ", html("code", {}, metadataLocation)),
    html(
      "dl",
      { class: "figures card" },
      ...Object.entries(figures).map(([name, value]) =>
        html("div", {}, html("dt", {}, name), html("dd", {}, value)),
      ),
    ),
    html(
      "div",
      { class: "pair charts" },
      chart("Rows over time", "rows", versions),
      chart("Files over time", "files", versions),
    ),
    html("div", { class: "pair" }, schema(published), timeline(versions)),
    connect(snippets({ uri, warehouse, table, metadataLocation, auth: isSignedIn() })),
  ];
}

/**
 * @param {Published} published
 * @returns {HTMLElement}
 */
function schema({ columns, "partitioned-by": partitionedBy }) {
  const rows = columns.map((column) => {
    const name = html(
      "div",
      { class: "column" },
      column.name,
      column.partition && html("span", { class: "tag" }, "partition"),
      column.comment !== null && html("small", { class: "quiet" }, column.comment),
    );
    name.style.paddingLeft = `${Math.min(column.depth, 12)}em`;
    return [name, html("code", {}, column.type)];
  });
  const partitioning =
    partitionedBy.length === 0 ? "Not partitioned" : `Partitioned by ${partitionedBy.join(", ")}`;
  return card("Schema", partitioning, grid(["Column", "Iceberg type"], rows));
}

/**
 * @param {Version[]} versions
 * @returns {HTMLElement}
 */
function timeline(versions) {
  const rows = versions.map((version, i) => [
    html("b", {}, String(version.version)),
    html("span", { class: "operation" }, version.operation),
    html("span", { class: "quiet when" }, time(version.time)),
    change(versions[i - 1], version),
    count(version.files),
  ]);
  const headings = ["Version", "Operation", "Committed", "#Rows", "#Files"];
  return card("Timeline", counted(versions.length, "version"), grid(headings, rows.reverse()));
}

/**
 * @param {Version | undefined} before
 * @param {Version} after
 * @returns {Child}
 */
function change(before, after) {
  if (!before || before.rows === null || after.rows === null) {
    return count(after.rows);
  }
  const rows = after.rows - before.rows;
  const [kind, sign] = rows > 0 ? ["gain", "+"] : rows < 0 ? ["loss", "−"] : ["quiet", "±"];
  const title = `${count(after.rows)} rows in all`;
  return html("span", { class: kind, title }, sign, count(Math.abs(rows)));
}

/**
 * @param {{client: string, text: string}[]} choices
 * @returns {HTMLElement}
 */
function connect(choices) {
  const code = html("pre", { id: "snippet", role: "tabpanel", tabindex: 0 });
  const copy = html("button", { type: "button", class: "copy" });
  const tabs = choices.map(({ client }) =>
    html("button", { type: "button", role: "tab", "aria-controls": "snippet" }, client),
  );
  /** @type {(index: number) => void} */
  const choose = (index) => {
    chosenClient = (index + tabs.length) % tabs.length;
    tabs.forEach((tab, i) => {
      tab.ariaSelected = String(i === chosenClient);
      tab.tabIndex = i === chosenClient ? 0 : -1;
    });
    code.textContent = choices[chosenClient].text;
    copy.textContent = "Copy";
  };
  tabs.forEach((tab, i) => {
    tab.addEventListener("click", () => choose(i));
    tab.addEventListener("keydown", (event) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      if (step) {
        choose(i + step);
        tabs[chosenClient].focus();
      }
    });
  });
  // Browsers offer the clipboard only over HTTPS and on loopback.
  copy.hidden = !navigator.clipboard;
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(choices[chosenClient].text);
    copy.textContent = "Copied";
  });
  choose(chosenClient);
  const tabList = html("div", { role: "tablist", "aria-label": "Client" }, ...tabs);
  return card("Connect", "", tabList, html("div", { class: "snippet" }, code, copy));
}

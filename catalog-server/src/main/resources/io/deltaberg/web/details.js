import { signedInWith } from "./api.js";
import { chart } from "./chart.js";
import { card, grid, html } from "./dom.js";
import { badge, bytes, count, counted, nameParts, sentence, time } from "./format.js";
import { leftOutColumns, readerFits } from "./readers.js";
import { tableSettings } from "./settings.js";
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
  return html("header", { class: "title" }, html("h1", {}, ...nameParts(table)), ...beside);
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
    table.refusal && refusal(warehouse, table.refusal),
    table.state === "behind" && html("p", { class: "notice behind" }, table.problem),
    ...(table.published ? published(warehouse, table, table.published) : []),
    table.settings && tableSettings(table.settings),
  );
}

/**
 * @param {string} warehouse
 * @param {import("./api.js").Refusal} refusal
 * @returns {HTMLElement}
 */
function refusal(warehouse, { reason, remedy }) {
  // The settings to paste come between backticks.
  const remedyParts = sentence(remedy)
    .split(/`(tables: \{.*?\}\})`[.,;]? ?/)
    .map((part, i) => (i % 2 === 0 ? part : settingsToPaste(warehouse, part)));
  return html(
    "section",
    { class: "notice refused", "aria-label": "Refusal" },
    html("h2", {}, "Iceberg readers cannot be given this table exactly"),
    html(
      "dl",
      {},
      html("dt", {}, "Cause"),
      html("dd", {}, sentence(reason)),
      html("dt", {}, "Remedy"),
      html("dd", {}, ...remedyParts),
    ),
  );
}

/**
 * A remedy's settings, in their place in the settings file.
 * @param {string} warehouse
 * @param {string} setting
 * @returns {HTMLElement}
 */
function settingsToPaste(warehouse, setting) {
  const lines = [
    "# In the file that --config names, beside what the warehouse already has:",
    "warehouses:",
    `  ${warehouse}:`,
    `    ${setting}`,
  ];
  return html("pre", {}, lines.join("\n"));
}

/**
 * @param {string} warehouse
 * @param {Details} table
 * @param {Published} published
 * @returns {Child[]}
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
    ...leftOutColumns(table["left-out"]),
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
    readerFits(table.readers),
    published.events.length > 0 && events(published.events),
    connect(snippets({ uri, warehouse, table, metadataLocation, auth: signedInWith() })),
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
    count(version.rows),
    count(version.files),
  ]);
  const headings = ["Version", "Operation", "Committed", "#Change", "#Rows", "#Files"];
  const oldest = versions[0].version;
  const leftOut = oldest > 0 ? `; those before ${oldest} are not served` : "";
  const note = counted(versions.length, "version") + leftOut;
  return card("Timeline", note, grid(headings, rows.reverse()));
}

/**
 * @param {import("./api.js").TableEvent[]} latest
 * @returns {HTMLElement}
 */
function events(latest) {
  const rows = latest.map((event) => [
    html("b", {}, String(event["delta-version"])),
    html("span", { class: "when" }, event.kind),
    html("span", { class: "quiet when" }, time(Date.parse(event.time))),
    sentence(event.reason),
  ]);
  const headings = ["Version", "Event", "When", "Why"];
  return card("Events", "Rebuilds, cuts in history and new UUIDs", grid(headings, rows.reverse()));
}

/**
 * @param {Version | undefined} before
 * @param {Version} after
 * @returns {Child}
 */
function change(before, after) {
  const earlier = after.version === 0 ? 0 : (before?.rows ?? null);
  if (earlier === null || after.rows === null) {
    return count(null);
  }
  const rows = after.rows - earlier;
  const [kind, sign] = rows > 0 ? ["gain", "+"] : rows < 0 ? ["loss", "−"] : ["quiet", "±"];
  return html("span", { class: kind }, sign, count(Math.abs(rows)));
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

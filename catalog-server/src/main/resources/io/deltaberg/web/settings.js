import * as api from "./api.js";
import { card, grid, html } from "./dom.js";
import { counted, fullName, sentence, time } from "./format.js";
import { link } from "./routes.js";

/**
 * What an admin should know about the settings file, a sentence a line; empty if all is well.
 * @param {api.SettingsStatus | null} status
 * @returns {string}
 */
export function settingsProblems(status) {
  if (status === null) {
    return "";
  }
  const kept = `The settings of ${time(status["loaded-at"])} are still in force`;
  return [
    ...(status.error === null ? [] : [`${kept}, because of an error: ${status.error}`]),
    ...status["needs-restart"].map((key) => `The change to '${key}' needs a restart`),
    ...status.warnings,
  ]
    .map(sentence)
    .join("\n");
}

/**
 * @param {Record<string, unknown>} settings
 * @returns {HTMLElement}
 */
export function tableSettings(settings) {
  const rows = Object.entries(settings).map(([key, value]) => [
    key,
    value === null
      ? html("span", { class: "quiet" }, "not set")
      : html("code", {}, typeof value === "string" ? value : JSON.stringify(value)),
  ]);
  return card("Settings", "In force, with those inherited", grid(["Key", "Value"], rows));
}

/**
 * Lets an admin pick a client, user or group, and see the tables that it may read.
 * @param {string} warehouse
 * @returns {HTMLElement}
 */
export function access(warehouse) {
  const picker = html("select", { id: "grantee" }, new Option("Choose…", ""));
  const result = html("div");
  /** @type {(error: Error) => void} */
  const showError = (error) => result.replaceChildren(html("p", { class: "empty" }, error.message));
  api.grantees(warehouse).then(({ grantees }) => {
    picker.append(...grantees.map(({ name }) => new Option(name, name)));
  }, showError);
  picker.addEventListener("change", () => {
    const name = picker.value;
    result.replaceChildren();
    api.grantees(warehouse, name).then(({ grantees: [grantee], tables = [] }) => {
      if (grantee && name === picker.value) {
        const grants = grantee.grants.map(({ privilege, on }) => `${privilege} on ${on}`);
        const rows = tables.map((table) => [
          html("a", { href: link(warehouse, table) }, fullName(table)),
        ]);
        result.replaceChildren(
          html("p", { class: "empty quiet" }, `Grants here: ${grants.join(", ") || "none"}`),
          grid([`May read ${counted(tables.length, "table")}`], rows),
        );
      }
    }, showError);
  });
  return card("Access", "", html("label", {}, "Client, user or group ", picker), result);
}

import * as api from "./api.js";
import { tableDetails, tableHeading } from "./details.js";
import { byId, html } from "./dom.js";
import { fullName } from "./format.js";
import { TableList } from "./list.js";
import { overview } from "./overview.js";
import { currentRoute, link } from "./routes.js";

const RELIST_MILLIS = 30_000;

const main = byId("main", HTMLElement);
const picker = byId("warehouse", HTMLSelectElement);
const signInError = byId("sign-in-error", HTMLParagraphElement);
const list = new TableList();

/** @type {string[]} */
let warehouses = [];
/** The warehouse that the list shows. */
let listed = "";
/** Counts navigations, so that a slow reply cannot replace a later view. */
let visit = 0;

/** @param {"sign-in" | "browser"} screen */
function showScreen(screen) {
  byId("sign-in", HTMLElement).hidden = screen !== "sign-in";
  byId("browser", HTMLElement).hidden = screen !== "browser";
  byId("sign-out", HTMLElement).hidden = screen !== "browser" || !api.isSignedIn();
  byId("warehouse-picker", HTMLElement).hidden = screen !== "browser" || warehouses.length < 2;
}

/** @param {string} message */
function askToSignIn(message) {
  visit++;
  api.signOut();
  warehouses = [];
  listed = "";
  list.show("", []);
  main.replaceChildren();
  document.title = "deltaberg";
  signInError.textContent = message;
  showScreen("sign-in");
  byId("client-form", HTMLFormElement).querySelector("input")?.focus();
}

/** @type {(error: unknown) => string} */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {unknown} error
 * @param {api.TableName | null} table
 */
function showError(error, table) {
  if (error instanceof api.ApiError && error.status === 401) {
    askToSignIn(api.isSignedIn() ? "The token has expired or was not accepted." : "");
    return;
  }
  const retry = html("button", { type: "button" }, "Try again");
  retry.addEventListener("click", () => navigate());
  const notice = html("div", { class: "notice behind", role: "alert" });
  notice.append(html("p", {}, messageOf(error)), retry);
  showScreen("browser");
  main.replaceChildren(html("article", {}, table && tableHeading(table), notice));
}

/**
 * Shows what the address names.
 * @param {{refresh?: boolean}} options
 * @returns {Promise<void>}
 */
async function navigate({ refresh = false } = {}) {
  const thisVisit = ++visit;
  const route = currentRoute();
  /** @type {(view: Node) => void} */
  const show = (view) => {
    if (visit === thisVisit) {
      main.replaceChildren(view);
    }
  };
  try {
    if (warehouses.length === 0) {
      warehouses = await api.warehouses();
      picker.replaceChildren(...warehouses.map((name) => new Option(name, name)));
      showScreen("browser");
    }
    const warehouse = route.warehouse || warehouses[0];
    if (warehouse === undefined) {
      throw new Error("You have no grant on any warehouse.");
    }
    picker.value = warehouse;
    document.title = `${route.table ? fullName(route.table) : warehouse} · deltaberg`;
    if (listed !== warehouse) {
      show(html("article", {}, html("p", { class: "waiting quiet" }, "Listing tables…")));
      const entries = await api.tables(warehouse);
      if (visit !== thisVisit) {
        return;
      }
      listed = warehouse;
      list.show(warehouse, entries);
    }
    list.select(link(warehouse, route.table));
    if (route.table === null) {
      show(overview(warehouse, list.entries()));
      return;
    }
    if (refresh) {
      await api.refresh(warehouse, route.table).catch(unlessRefusal);
    } else {
      const waiting = html("p", { class: "waiting quiet" }, "Reading the Delta log…");
      show(html("article", {}, tableHeading(route.table), waiting));
    }
    const details = await api.details(warehouse, route.table);
    list.update(warehouse, details);
    show(tableDetails(warehouse, details, () => navigate({ refresh: true })));
    if (refresh && visit === thisVisit) {
      document.getElementById("refresh")?.focus();
    }
  } catch (error) {
    if (visit === thisVisit) {
      showError(error, route.table);
    }
  }
}

/**
 * A refusal is no error here: the table's details show it in full.
 * @param {unknown} error
 */
function unlessRefusal(error) {
  if (!(error instanceof api.ApiError && error.status === 400)) {
    throw error;
  }
}

/**
 * Keeps the states in the list fresh while the tab is in view. A failure leaves the last list up.
 * @returns {Promise<void>}
 */
async function relist() {
  const warehouse = listed;
  const entries = warehouse && !document.hidden && (await api.tables(warehouse).catch(() => null));
  if (entries && warehouse === listed) {
    const changed = JSON.stringify(entries) !== JSON.stringify(list.entries());
    list.show(warehouse, entries);
    if (changed) {
      document.getElementById("overview")?.replaceWith(overview(warehouse, entries));
    }
  }
  setTimeout(relist, RELIST_MILLIS);
}

/**
 * @param {string} id
 * @param {(field: (name: string) => string) => Promise<void> | void} signIn
 */
function onSignIn(id, signIn) {
  const form = byId(id, HTMLFormElement);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const fields = new FormData(form);
    try {
      await signIn((name) => String(fields.get(name)));
      form.reset();
      await navigate();
    } catch (error) {
      signInError.textContent = messageOf(error);
    }
  });
}

onSignIn("client-form", (field) => api.signIn(field("id"), field("secret")));
onSignIn("token-form", (field) => api.useToken(field("token")));
byId("sign-out", HTMLButtonElement).addEventListener("click", () => askToSignIn(""));
picker.addEventListener("change", () => location.assign(link(picker.value)));
window.addEventListener("hashchange", () => navigate());
setTimeout(relist, RELIST_MILLIS);
navigate();

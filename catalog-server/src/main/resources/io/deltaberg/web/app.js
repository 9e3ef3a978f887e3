import * as api from "./api.js";
import { tableDetails, tableHeading } from "./details.js";
import { byId, html } from "./dom.js";
import { fullName, sentence, time } from "./format.js";
import { TableList } from "./list.js";
import { overview } from "./overview.js";
import { currentRoute, link } from "./routes.js";
import { access, settingsProblems } from "./settings.js";

const FOLLOW_MILLIS = 5_000;
const RELIST_MILLIS = 30_000;

const main = byId("main", HTMLElement);
const picker = byId("warehouse", HTMLSelectElement);
const offline = byId("offline", HTMLParagraphElement);
const settingsStatus = byId("settings-status", HTMLParagraphElement);
const listError = byId("list-error", HTMLParagraphElement);
const clientForm = byId("client-form", HTMLFormElement);
const tokenForm = byId("token-form", HTMLFormElement);
const list = new TableList();

/**
 * One visit to one address. A reply that arrives for an earlier view is dropped.
 * @typedef {object} View
 * @property {string} warehouse empty until the server has named its warehouses
 * @property {api.TableName | null} table
 * @property {api.Details | null} details
 * @property {api.Entry | null} failure the table's row while the server gives no details for it
 * @property {HTMLElement | null} access kept, so that its choice outlasts a new overview
 * @property {"server" | "table" | null} awaiting what a request that is under way asks about
 * @property {string} drawn the data on display, so that the same is not drawn twice
 */

/** @type {View | null} Null on the sign-in screen. */
let view = null;
/**
 * The warehouse that the list is for; whether it should be listed with the next request, is being
 * listed, and was listed at the last try.
 * @type {(warehouse: string) => {warehouse: string, due: boolean, busy: boolean, done: boolean}}
 */
const newListing = (warehouse) => ({ warehouse, due: true, busy: false, done: false });
let listing = newListing("");
/** When the server last answered; 0 if it has not since the sign-in. */
let answeredAt = 0;

/** @type {(error: unknown) => string} */
const messageOf = (error) => sentence(error instanceof Error ? error.message : String(error));

/** @type {(error: unknown) => number | null} */
const statusOf = (error) => (error instanceof api.ApiError ? error.status : null);

/** @param {"sign-in" | "browser"} screen */
function showScreen(screen) {
  byId("sign-in", HTMLElement).hidden = screen !== "sign-in";
  byId("browser", HTMLElement).hidden = screen !== "browser";
  byId("sign-out", HTMLElement).hidden = screen !== "browser" || api.signedInWith() === null;
  byId("warehouse-picker", HTMLElement).hidden = screen !== "browser" || picker.length < 2;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} message
 */
function showSignInError(form, message) {
  for (const error of document.querySelectorAll("#sign-in .error")) {
    error.textContent = form.contains(error) ? message : "";
  }
}

/** @param {unknown} error why the server turned the token down; null if the user signed out */
function askToSignIn(error) {
  const way = api.signedInWith();
  const form = way === "token" ? tokenForm : clientForm;
  showSignInError(form, way && error ? `Sign in again. ${messageOf(error)}` : "");
  api.signOut();
  // A link that was never shown still leads to its table. What the last user saw must go.
  if (answeredAt > 0) {
    history.replaceState(null, "", "#/");
  }
  view = null;
  listing = newListing("");
  answeredAt = 0;
  list.clear();
  for (const element of [main, picker, offline, settingsStatus, listError]) {
    element.replaceChildren();
  }
  document.title = "deltaberg";
  showScreen("sign-in");
  form.querySelector("input")?.focus();
}

/**
 * Replaces the main view if its data has changed, and keeps the focus where it was.
 * @param {View} shown
 * @param {unknown} data
 * @param {() => Node} content
 */
function draw(shown, data, content) {
  const drawn = JSON.stringify(data);
  if (shown === view && drawn !== shown.drawn) {
    const focused = main.contains(document.activeElement) ? document.activeElement?.id : "";
    shown.drawn = drawn;
    main.replaceChildren(content());
    if (focused) {
      document.getElementById(focused)?.focus();
    }
  }
}

/**
 * @param {View} shown
 * @param {string} text
 * @param {"notice behind" | "notice gone" | "waiting quiet"} style
 */
function drawMessage(shown, text, style) {
  const message = html("p", { class: style, role: "status" }, text);
  draw(shown, text, () => html("article", {}, shown.table && tableHeading(shown.table), message));
}

/**
 * Draws what is known of a view's table, or else of its warehouse.
 * @param {View} shown
 */
function redraw(shown) {
  const { warehouse, table, details } = shown;
  if (details) {
    draw(shown, details, () => tableDetails(warehouse, details, () => refresh(shown, details)));
  } else if (table === null && listing.done) {
    const entries = list.entries();
    draw(shown, [entries, shown.access !== null], () => overview(warehouse, entries, shown.access));
  }
}

/** Takes back every "Current", until the server has confirmed it again. */
function doubt() {
  listing.due = true;
  list.doubt();
  doubtTable();
}

/** The same for the open table alone. */
function doubtTable() {
  if (view?.details?.state === "current") {
    view.details = { ...view.details, state: "unchecked" };
    list.update(view.warehouse, view.details);
  }
  if (view) {
    redraw(view);
  }
}

/** @param {string} reason */
function showOffline(reason) {
  const since = answeredAt > 0 ? ` What you see is from ${time(answeredAt)}.` : "";
  offline.textContent = `${reason}${since} The page keeps trying.`;
  doubt();
}

/** Shows what the address names. */
function navigate() {
  const nothingYet = { details: null, failure: null, access: null, awaiting: null, drawn: "" };
  view = { ...currentRoute(), ...nothingYet };
  listing.due ||= view.table === null;
  drawMessage(view, view.table ? "Reading the Delta log…" : "Listing tables…", "waiting quiet");
  follow(view);
}

/**
 * Asks the server for all that a view shows but the list, which costs more and is asked for less.
 * @param {View} shown
 * @returns {Promise<void>}
 */
async function follow(shown) {
  shown.awaiting = "server";
  try {
    const warehouses = await api.warehouses();
    if (shown === view) {
      showWarehouses(shown, warehouses);
      shown.awaiting = "table";
      await followTable(shown);
    }
  } catch (error) {
    if (shown === view && statusOf(error) === 401) {
      askToSignIn(error);
    } else if (shown === view) {
      showOffline(messageOf(error));
    }
  } finally {
    shown.awaiting = null;
  }
}

/**
 * @param {View} shown
 * @param {api.Warehouses} reply
 */
function showWarehouses(shown, { warehouses, administered, settings }) {
  const problems = settingsProblems(settings);
  if (settingsStatus.textContent !== problems) {
    settingsStatus.textContent = problems;
  }
  offline.textContent = "";
  answeredAt = Date.now();
  if (warehouses.join() !== [...picker.options].map((option) => option.value).join()) {
    picker.replaceChildren(...warehouses.map((name) => new Option(name, name)));
  }
  showScreen("browser");
  shown.warehouse ||= warehouses[0] ?? "";
  if (shown.warehouse === "") {
    drawMessage(shown, "You have no grant on any warehouse.", "notice behind");
    return;
  }
  picker.value = shown.warehouse;
  if (shown.table === null && api.signedInWith() && administered.includes(shown.warehouse)) {
    shown.access ??= access(shown.warehouse);
  }
  document.title = `${shown.table ? fullName(shown.table) : shown.warehouse} · deltaberg`;
  if (listing.warehouse !== shown.warehouse) {
    listing = newListing(shown.warehouse);
    listError.textContent = "";
    list.show(shown.warehouse, []);
  }
  list.select(link(shown.warehouse, shown.table));
  if (listing.due && !listing.busy) {
    relist();
  }
  redraw(shown);
}

/**
 * @param {View} shown
 * @returns {Promise<void>}
 */
async function followTable(shown) {
  const { warehouse, table } = shown;
  if (table === null || warehouse === "") {
    return;
  }
  try {
    shown.details = await api.details(warehouse, table);
    list.update(warehouse, shown.details);
    redraw(shown);
  } catch (error) {
    if (statusOf(error) === 0 || statusOf(error) === 401) {
      throw error;
    }
    const state = statusOf(error) === 404 ? "gone" : "behind";
    shown.details = null;
    shown.failure = { ...table, state, version: null, problem: messageOf(error) };
    list.update(warehouse, shown.failure);
    drawMessage(shown, messageOf(error), `notice ${state}`);
  }
}

/**
 * @param {View} shown
 * @param {api.TableName} table
 * @returns {Promise<void>}
 */
async function refresh(shown, table) {
  // Whatever makes a refresh fail shows in the details that are asked for next.
  await api.refresh(shown.warehouse, table).catch(() => null);
  shown.drawn = "";
  await follow(shown);
  if (shown === view) {
    document.getElementById("refresh")?.focus();
  }
}

/**
 * A listing that fails does not keep a table from being opened.
 * @returns {Promise<void>}
 */
async function relist() {
  const asked = listing;
  asked.due = false;
  asked.busy = true;
  const result = await api.tables(asked.warehouse).catch((error) => ({ error }));
  asked.busy = false;
  if (asked !== listing || view === null) {
    return;
  }
  if (Array.isArray(result)) {
    asked.done = true;
    listError.textContent = "";
    list.show(asked.warehouse, result);
    // The open table is followed more closely than the list, which may be the older reply.
    const followed = view.details ?? view.failure;
    if (followed) {
      list.update(asked.warehouse, followed);
    }
    list.select(link(view.warehouse, view.table));
    redraw(view);
  } else if (statusOf(result.error) === 401) {
    askToSignIn(result.error);
  } else {
    asked.done = false;
    listError.textContent = `Cannot list the tables. ${messageOf(result.error)}`;
    list.doubt();
    if (statusOf(result.error) === 404) {
      list.show(asked.warehouse, []);
    }
    if (view.table === null) {
      drawMessage(view, messageOf(result.error), "notice behind");
    }
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {(field: (name: string) => string) => Promise<void> | void} signIn
 */
function onSignIn(form, signIn) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const fields = new FormData(form);
    try {
      await signIn((name) => String(fields.get(name)));
      form.reset();
      showSignInError(form, "");
      navigate();
    } catch (error) {
      showSignInError(form, messageOf(error));
    }
  });
}

onSignIn(clientForm, (field) => api.signIn(field("id"), field("secret")));
onSignIn(tokenForm, (field) => api.useToken(field("token")));
byId("sign-out", HTMLButtonElement).addEventListener("click", () => askToSignIn(null));
picker.addEventListener("change", () => location.assign(link(picker.value)));
window.addEventListener("hashchange", navigate);

// A request that is still unanswered when the next is due confirms nothing.
setInterval(() => {
  if (view?.awaiting === "server") {
    doubt();
  } else if (view?.awaiting === "table") {
    doubtTable();
  } else if (view && !document.hidden) {
    follow(view);
  }
}, FOLLOW_MILLIS);
setInterval(() => {
  if (listing.busy) {
    doubt();
  } else if (listing.warehouse !== "" && !document.hidden) {
    relist();
  }
}, RELIST_MILLIS);

// A hidden tab asks for nothing, so what it last knew is old when it comes back.
document.addEventListener("visibilitychange", () => {
  doubt();
  if (view && !document.hidden) {
    follow(view);
  }
});
navigate();

/** @typedef {"current" | "behind" | "refused" | "unchecked" | "gone"} State */
/** @typedef {{namespace: string[], name: string}} TableName */
/** @typedef {TableName & {state: State, version: number | null, problem: string | null}} Entry */
/** @typedef {{name: string, depth: number, type: string, comment: string | null, partition: boolean}} Column */
/** @typedef {{version: number, time: number, operation: string, rows: number | null, files: number | null, bytes: number | null}} Version */
/** @typedef {{time: string, "delta-version": number, kind: string, reason: string}} TableEvent */
/** @typedef {{"metadata-location": string, "format-version": number, columns: Column[], "partitioned-by": string[], versions: Version[], events: TableEvent[]}} Published */
/** @typedef {{reason: string, remedy: string}} Refusal */
/** @typedef {Entry & {"may-refresh": boolean, readers: import("./readers.js").Fit[], "left-out": Record<string, string>, settings: Record<string, unknown> | null, published: Published | null, refusal: Refusal | null}} Details */
/** @typedef {{"loaded-at": number, error: string | null, "needs-restart": string[], warnings: string[]}} SettingsStatus */
/** @typedef {{warehouses: string[], administered: string[], settings: SettingsStatus | null}} Warehouses */
/** @typedef {{name: string, grants: {privilege: string, on: string}[]}} Grantee */

// The tab's own storage survives a reload, ends with the tab and, unlike a cookie, is never sent
// along with another site's request.
const TOKEN = "deltaberg.token";
const SIGNED_IN_WITH = "deltaberg.signed-in-with";

// A connection that has died unnoticed would otherwise keep the page from ever asking again.
const PATIENCE_MILLIS = 180_000;

export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {() => "secret" | "token" | null} */
export const signedInWith = () =>
  /** @type {"secret" | "token" | null} */ (sessionStorage.getItem(SIGNED_IN_WITH));

/**
 * Takes a token as it may be pasted: alone, or with the rest of its header.
 * @param {string} pasted
 */
export function useToken(pasted) {
  const token = pasted.replace(/^\s*(authorization:\s*)?bearer\s+/i, "").trim();
  if (!/^[!-~]+$/.test(token)) {
    throw new Error("A token has no spaces, and only ASCII characters. Paste the token alone.");
  }
  sessionStorage.setItem(TOKEN, token);
  sessionStorage.setItem(SIGNED_IN_WITH, "token");
}

/** @type {() => void} */
export function signOut() {
  sessionStorage.removeItem(TOKEN);
  sessionStorage.removeItem(SIGNED_IN_WITH);
}

/**
 * @param {string} id
 * @param {string} secret
 * @returns {Promise<void>}
 */
export async function signIn(id, secret) {
  signOut();
  const form = { grant_type: "client_credentials", client_id: id, client_secret: secret };
  // Omitting credentials keeps the browser from opening its own password dialog on a 401.
  const reply = await call("v1/oauth/tokens", {
    method: "POST",
    body: new URLSearchParams(form),
    credentials: "omit",
  });
  sessionStorage.setItem(TOKEN, reply.access_token);
  sessionStorage.setItem(SIGNED_IN_WITH, "secret");
}

/** @type {() => Promise<Warehouses>} */
export const warehouses = () => call("admin/v1/warehouses");

/** @type {(warehouse: string, name?: string) => Promise<{grantees: Grantee[], tables?: TableName[]}>} */
export const grantees = (warehouse, name) =>
  call(
    `admin/v1/warehouses/${encodeURIComponent(warehouse)}/grantees` +
      (name === undefined ? "" : `?name=${encodeURIComponent(name)}`),
  );

/** @type {(warehouse: string) => Promise<Entry[]>} */
export const tables = async (warehouse) =>
  (await call(`admin/v1/warehouses/${encodeURIComponent(warehouse)}/tables`)).tables.map(
    asConfirmed,
  );

/** @type {(warehouse: string, table: TableName) => Promise<Details>} */
export const details = async (warehouse, table) =>
  asConfirmed(await call(`admin/v1/warehouses/${tablePath(warehouse, table)}`));

/**
 * A table counts as current only if the server compared it with its log for this very reply.
 * @param {{state: string, confirmed: boolean}} entry
 * @returns {any}
 */
function asConfirmed(entry) {
  const unchecked = entry.state === "not-loaded" || (entry.state === "current" && !entry.confirmed);
  return unchecked ? { ...entry, state: "unchecked" } : entry;
}

/** @type {(warehouse: string, table: TableName) => Promise<unknown>} */
export const refresh = (warehouse, table) =>
  call(`admin/v1/warehouses/${tablePath(warehouse, table)}/refresh`, { method: "POST" });

/**
 * The part of a table's URL from its warehouse on, as Iceberg's REST protocol spells it.
 * @param {string} warehouse
 * @param {TableName} table
 * @returns {string}
 */
export function tablePath(warehouse, table) {
  return [warehouse, "namespaces", table.namespace.join("\u001f"), "tables", table.name]
    .map(encodeURIComponent)
    .join("/");
}

/**
 * Paths are relative, so that the page also works below a proxy's path prefix.
 * @param {string} path
 * @param {RequestInit} request
 */
async function call(path, request = {}) {
  const token = sessionStorage.getItem(TOKEN);
  const response = await fetch(path, {
    ...request,
    signal: AbortSignal.timeout(PATIENCE_MILLIS),
    headers: token === null ? {} : { Authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new ApiError(0, "The server did not answer.");
  });
  if (response.ok) {
    return response.json();
  }
  const body = await response.json().catch(() => ({}));
  const message = body.error_description ?? body.error?.message;
  throw new ApiError(response.status, message ?? `The server answered ${response.status}.`);
}

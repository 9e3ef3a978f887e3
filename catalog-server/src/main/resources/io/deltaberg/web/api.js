/** @typedef {"current" | "behind" | "refused" | "not-loaded"} State */
/** @typedef {{namespace: string[], name: string}} TableName */
/** @typedef {TableName & {state: State, version: number | null, problem: string | null}} Entry */
/** @typedef {{name: string, depth: number, type: string, comment: string | null, partition: boolean}} Column */
/** @typedef {{version: number, time: number, operation: string, rows: number | null, files: number | null, bytes: number | null}} Version */
/** @typedef {{"metadata-location": string, "format-version": number, columns: Column[], "partitioned-by": string[], versions: Version[]}} Published */
/** @typedef {{reason: string, remedy: string}} Refusal */
/** @typedef {Entry & {"may-refresh": boolean, published: Published | null, refusal: Refusal | null}} Details */

// The tab's own storage survives a reload, ends with the tab and, unlike a cookie, is never sent
// along with another site's request.
const TOKEN = "deltaberg.token";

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

/** @type {() => boolean} */
export const isSignedIn = () => sessionStorage.getItem(TOKEN) !== null;

/** @type {(token: string) => void} */
export const useToken = (token) => sessionStorage.setItem(TOKEN, token.trim());

/** @type {() => void} */
export const signOut = () => sessionStorage.removeItem(TOKEN);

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
  useToken(reply.access_token);
}

/** @type {() => Promise<string[]>} */
export const warehouses = async () => (await call("admin/v1/warehouses")).warehouses;

/** @type {(warehouse: string) => Promise<Entry[]>} */
export const tables = async (warehouse) =>
  (await call(`admin/v1/warehouses/${encodeURIComponent(warehouse)}/tables`)).tables;

/** @type {(warehouse: string, table: TableName) => Promise<Details>} */
export const details = (warehouse, table) =>
  call(`admin/v1/warehouses/${tablePath(warehouse, table)}`);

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

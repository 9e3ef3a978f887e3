/** @typedef {import("./api.js").TableName} TableName */

/**
 * The address of a warehouse's overview, or of one table: #/warehouse/level/…/table.
 * @param {string} warehouse
 * @param {TableName | null} table
 * @returns {string}
 */
export function link(warehouse, table = null) {
  const parts = table === null ? [warehouse] : [warehouse, ...table.namespace, table.name];
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

/** @returns {{warehouse: string, table: TableName | null}} */
export function currentRoute() {
  try {
    const [warehouse = "", ...rest] = location.hash
      .split("/")
      .slice(1)
      .filter((part) => part !== "")
      .map(decodeURIComponent);
    const name = rest.pop();
    return { warehouse, table: name && rest.length > 0 ? { namespace: rest, name } : null };
  } catch {
    return { warehouse: "", table: null };
  }
}

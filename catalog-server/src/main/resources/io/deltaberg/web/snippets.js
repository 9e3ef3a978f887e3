import { tablePath } from "./api.js";

/**
 * @typedef {object} Connection
 * @property {string} uri the catalog's address, with no trailing slash
 * @property {string} warehouse
 * @property {import("./api.js").TableName} table
 * @property {string} metadataLocation
 * @property {"secret" | "token" | null} auth how the user signed in
 */

/** @typedef {(string | false | null)[]} Lines */

// A name is quoted for the language that it lands in, so that pasting it never runs it.
/** @type {(text: string) => string} */
const shell = (text) => `'${text.replaceAll("'", "'\\''")}'`;
/** @type {(text: string) => string} */
const python = (text) => JSON.stringify(text);
/** @type {(text: string) => string} */
const literal = (text) => `'${text.replaceAll("'", "''")}'`;
/** @type {(text: string) => string} */
const snowflake = (text) => literal(text.replaceAll("\\", "\\\\"));
/** @type {(text: string) => string} */
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
/** @type {(text: string) => string} */
const backquoted = (text) => `\`${text.replaceAll("`", "``")}\``;
/** @type {(connection: Connection) => string[]} */
const levels = ({ table }) => [...table.namespace, table.name];
/** @type {(connection: Connection) => string} */
const select = ({ table }) =>
  `SELECT * FROM lake.${quoted(table.namespace.join("."))}.${quoted(table.name)} LIMIT 10;`;

/** @type {Record<string, (connection: Connection) => Lines>} */
const CLIENTS = {
  PyIceberg: (c) => [
    "from pyiceberg.catalog import load_catalog",
    "",
    "catalog = load_catalog(",
    '    "lake",',
    `    uri=${python(c.uri)},`,
    `    warehouse=${python(c.warehouse)},`,
    c.auth === "secret" && '    credential="CLIENT_ID:CLIENT_SECRET",',
    c.auth === "token" && '    token="YOUR_TOKEN",',
    ")",
    `table = catalog.load_table((${levels(c).map(python).join(", ")}))`,
    "print(table.scan(limit=10).to_arrow())",
  ],
  Spark: (c) => [
    !c.metadataLocation.startsWith("file:") &&
      "# Add your cloud's Iceberg bundle, such as iceberg-aws-bundle, to --packages.",
    "spark-sql --packages org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0 \\",
    "  --conf spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog \\",
    "  --conf spark.sql.catalog.lake.type=rest \\",
    `  --conf spark.sql.catalog.lake.uri=${shell(c.uri)} \\`,
    `  --conf spark.sql.catalog.lake.warehouse=${shell(c.warehouse)} \\`,
    c.auth === "secret" && "  --conf spark.sql.catalog.lake.credential=CLIENT_ID:CLIENT_SECRET \\",
    c.auth === "token" && "  --conf spark.sql.catalog.lake.token=YOUR_TOKEN \\",
    c.auth &&
      "  --conf spark.sql.catalog.lake.header.X-Iceberg-Access-Delegation=vended-credentials \\",
    `  -e ${shell(`SELECT * FROM lake.${levels(c).map(backquoted).join(".")} LIMIT 10`)}`,
  ],
  Snowflake: (c) => [
    "-- Snowflake needs authentication, and an HTTPS address that it can reach.",
    "CREATE CATALOG INTEGRATION deltaberg",
    "  CATALOG_SOURCE = ICEBERG_REST TABLE_FORMAT = ICEBERG ENABLED = TRUE",
    `  REST_CONFIG = (CATALOG_URI = ${snowflake(c.uri)} CATALOG_NAME = ${snowflake(c.warehouse)}`,
    "    ACCESS_DELEGATION_MODE = VENDED_CREDENTIALS)",
    c.auth === "token" && "  REST_AUTHENTICATION = (TYPE = BEARER BEARER_TOKEN = 'YOUR_TOKEN');",
    c.auth !== "token" && "  REST_AUTHENTICATION = (TYPE = OAUTH OAUTH_CLIENT_ID = 'CLIENT_ID'",
    c.auth !== "token" &&
      "    OAUTH_CLIENT_SECRET = 'CLIENT_SECRET' OAUTH_ALLOWED_SCOPES = ('catalog'));",
    "",
    `CREATE ICEBERG TABLE ${quoted(c.table.name)} CATALOG = 'deltaberg' AUTO_REFRESH = TRUE`,
    `  CATALOG_NAMESPACE = ${snowflake(c.table.namespace.join("."))}`,
    `  CATALOG_TABLE_NAME = ${snowflake(c.table.name)};`,
  ],
  Trino: (c) => [
    "# etc/catalog/lake.properties",
    "connector.name=iceberg",
    "iceberg.catalog.type=rest",
    `iceberg.rest-catalog.uri=${c.uri}`,
    `iceberg.rest-catalog.warehouse=${c.warehouse}`,
    c.table.namespace.length > 1 && "iceberg.rest-catalog.nested-namespace-enabled=true",
    c.auth && "iceberg.rest-catalog.security=OAUTH2",
    c.auth === "secret" && "iceberg.rest-catalog.oauth2.credential=CLIENT_ID:CLIENT_SECRET",
    c.auth === "token" && "iceberg.rest-catalog.oauth2.token=YOUR_TOKEN",
    "",
    "-- Turn on Trino's file system for your store there too. Then:",
    select(c),
  ],
  DuckDB: (c) => [
    "INSTALL iceberg;",
    `ATTACH ${literal(c.warehouse)} AS lake (`,
    `  TYPE iceberg, ENDPOINT ${literal(c.uri)},`,
    c.auth === "secret" && "  CLIENT_ID 'CLIENT_ID', CLIENT_SECRET 'CLIENT_SECRET'",
    c.auth === "token" && "  TOKEN 'YOUR_TOKEN'",
    c.auth === null && "  AUTHORIZATION_TYPE 'none'",
    ");",
    select(c),
  ],
  Databricks: (c) => [
    `CREATE OR REPLACE TABLE ${backquoted(c.table.name)}`,
    `DEEP CLONE iceberg.${backquoted(c.metadataLocation)};`,
  ],
  curl: (c) => [
    c.auth === "token" && "TOKEN=YOUR_TOKEN",
    c.auth === "secret" &&
      `TOKEN=$(curl -s ${shell(`${c.uri}/v1/oauth/tokens`)} -u CLIENT_ID:CLIENT_SECRET \\`,
    c.auth === "secret" && "  -d grant_type=client_credentials | jq -r .access_token)",
    `curl -s ${c.auth ? '-H "Authorization: Bearer $TOKEN" \\\n  ' : ""}${shell(
      `${c.uri}/v1/${tablePath(c.warehouse, c.table)}`,
    )}`,
  ],
};

/**
 * What to paste into each client to read one table.
 * @param {Connection} connection
 * @returns {{client: string, text: string}[]}
 */
export function snippets(connection) {
  return Object.entries(CLIENTS).map(([client, lines]) => ({
    client,
    text: lines(connection)
      .filter((line) => typeof line === "string")
      .join("\n"),
  }));
}

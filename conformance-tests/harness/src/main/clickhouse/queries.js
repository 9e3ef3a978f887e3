// Runs statements in ClickHouse's embedded engine. ReaderProgram describes the two files that it is
// given.
const { isUtf8 } = require("node:buffer");
const fs = require("node:fs");
const { Session } = require("chdb");

const OUTPUT_SETTINGS = `SET session_timezone = 'UTC',
  output_format_json_quote_64bit_integers = 1,
  output_format_json_quote_64bit_floats = 1,
  output_format_json_quote_decimals = 1,
  output_format_json_quote_denormals = 1,
  output_format_json_named_tuples_as_objects = 0,
  output_format_json_map_as_array_of_tuples = 1`;

// ClickHouse prints binary values raw, so its output is parsed byte for byte and decoded here.
function decode(_key, value) {
  if (typeof value !== "string") {
    return Object.is(value, -0) ? "-0.0" : value;
  }
  const bytes = Buffer.from(value, "latin1");
  return isUtf8(bytes) ? bytes.toString() : { hex: bytes.toString("hex") };
}

async function answer(session, statement) {
  try {
    const result = await session.queryAsync(statement, { format: "JSONCompactEachRow" });
    const lines = Buffer.from(result.bytes()).toString("latin1").split("\n").filter(Boolean);
    return { rows: lines.map((line) => JSON.parse(line, decode)) };
  } catch (error) {
    // chDB puts what a failed query had printed before the next one's output.
    await session.queryAsync("SELECT 1", { format: "JSONCompactEachRow" });
    return { error: error.message };
  }
}

async function main(requests, answers) {
  const session = new Session();
  session.query(OUTPUT_SETTINGS);
  for (const statement of fs.readFileSync(requests, "utf8").split("\n").filter(Boolean)) {
    fs.appendFileSync(answers, `${JSON.stringify(await answer(session, statement))}\n`);
  }
  session.cleanup();
}

main(...process.argv.slice(2));

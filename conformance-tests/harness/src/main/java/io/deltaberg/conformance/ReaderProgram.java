package io.deltaberg.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * An Iceberg reader that runs as a process of its own, and answers many requests in one run.
 *
 * <p>The program is given two files. The first has a request on each line: a SQL statement, or for
 * the Python readers a JSON object. To the second it writes a line for each, either {@code
 * {"error": TEXT}} or {@code {"rows": [...]}}. Rows, structs, lists, maps and their entries are
 * arrays, and bytes are {@code {"hex": TEXT}}.
 */
public record ReaderProgram(List<String> command, Map<String, String> environment) {
  private static final Path SOURCES = Programs.ROOT.resolve("conformance-tests/harness/src/main");

  /** The whole matrix is one run. */
  private static final Duration LIMIT = Duration.ofHours(1);

  public static ReaderProgram pyIceberg() throws IOException {
    return python("py", "pyiceberg");
  }

  public static ReaderProgram polars() throws IOException {
    Programs.requireOnlyLoopback();
    return python("polars", "polars");
  }

  public static ReaderProgram clickHouse() throws IOException {
    String modules = Programs.tool("clickhouse/node_modules").toString();
    Programs.requireOnlyLoopback();
    return new ReaderProgram(
        List.of(Programs.onPath("node").toString(), SOURCES + "/clickhouse/queries.js"),
        Map.of("NODE_PATH", modules));
  }

  public static ReaderProgram trino() throws IOException {
    return java(
        Programs.tool("java25"),
        "--add-modules=jdk.incubator.vector",
        "trino",
        "TrinoQueries.java");
  }

  public static ReaderProgram flink() throws IOException {
    return java(
        Path.of(System.getProperty("java.home")),
        "--add-opens=java.base/java.util=ALL-UNNAMED",
        "flink",
        "FlinkQueries.java");
  }

  private static ReaderProgram python(String environment, String reader) {
    String python = Programs.tool(environment + "/bin/python").toString();
    return new ReaderProgram(List.of(python, SOURCES + "/python/scan_tables.py", reader), Map.of());
  }

  /** Both engines start servers, which may listen on every interface. */
  private static ReaderProgram java(Path jdk, String option, String engine, String source)
      throws IOException {
    String libraries = Programs.tool(engine + "/lib") + "/*";
    Programs.requireOnlyLoopback();
    return new ReaderProgram(
        List.of(
            jdk.resolve("bin/java").toString(),
            option,
            "-Xmx2g",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=256m",
            "-Duser.timezone=UTC",
            "--class-path=" + libraries,
            SOURCES.resolve(engine).resolve(source).toString()),
        Map.of());
  }

  /**
   * Returns a JSON object for each request.
   *
   * @param folder holds the lakes, since ClickHouse reads no local file outside its working folder
   */
  public List<String> answer(List<String> requests, Path folder)
      throws IOException, InterruptedException {
    Path requestFile = Files.write(Files.createTempFile(folder, "requests", ".txt"), requests);
    Path answerFile = Files.createTempFile(folder, "answers", ".jsonl");
    ProcessBuilder program = new ProcessBuilder().directory(folder.toFile());
    program.command().addAll(command);
    program.command().addAll(List.of(requestFile.toString(), answerFile.toString()));
    program.environment().putAll(environment);
    Command.output(program, LIMIT);
    return Files.readAllLines(answerFile);
  }
}

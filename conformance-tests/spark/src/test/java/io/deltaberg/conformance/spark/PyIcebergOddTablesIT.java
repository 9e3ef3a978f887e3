package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;

/** Reads each {@link OddTable} with PyIceberg, which saves its answers for Spark to compare. */
@Execution(CONCURRENT)
class PyIcebergOddTablesIT {
  @TestFactory
  Stream<DynamicTest> isServedExactlyOrRefusedByDefault() throws Exception {
    return read("", true);
  }

  @TestFactory
  Stream<DynamicTest> isServedExactlyWithRemedies() throws Exception {
    return read(OddLake.REMEDIES, false);
  }

  private static Stream<DynamicTest> read(String settings, boolean mayRefuse) throws Exception {
    Path python = Programs.tool("py/bin/python");
    Path answers = Files.createTempDirectory(OddLake.LAKE.root().getParent(), "answers-");
    Map<String, String> filters = new TreeMap<>();
    OddTable.all().forEach(table -> filters.put(table.folder().name(), table.filter()));
    try (Server server = OddLake.LAKE.serve(settings)) {
      Command.output(
          new ProcessBuilder(
              python.toString(),
              "src/test/python/read_tables.py",
              server.process().uri(),
              Lake.NAMESPACE,
              new ObjectMapper().writeValueAsString(filters),
              answers.toString()));
    }
    return DynamicTest.stream(
        OddTable.all().stream(),
        OddTable::toString,
        table -> check(table, answers.resolve(table.toString()), mayRefuse));
  }

  private static void check(OddTable table, Path answers, boolean mayRefuse) throws Exception {
    String description = answers.toString();
    if (Files.exists(answers.resolve("refusal"))) {
      String refusal = Files.readString(answers.resolve("refusal"));
      assertThat(mayRefuse).as("%s: %s", description, refusal).isTrue();
      table.assertMayBeRefusedWith(refusal);
      return;
    }
    assertThat(table.mustBeRefusedByDefault() && mayRefuse).as("%s is served", table).isFalse();
    Path error = answers.resolve("error");
    assertThat(Files.exists(error) ? Files.readString(error) : "").as(description).isEmpty();
    table.rows().assertReadBy(saved(answers.resolve("all")), description);
    table.assertParts(
        saved(answers.resolve("filtered")), saved(answers.resolve("limited")), description);
  }

  private static Dataset<Row> saved(Path file) {
    return Spark.session().read().parquet(file.toString());
  }
}

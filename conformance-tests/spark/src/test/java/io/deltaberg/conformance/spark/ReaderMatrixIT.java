package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.spark.MatrixCell.Outcome;
import io.deltaberg.conformance.spark.MatrixCell.Result;
import io.deltaberg.conformance.spark.MatrixReader.Request;
import io.deltaberg.readers.ReaderFault;
import io.deltaberg.readers.ReaderFault.Cure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Reads tables with every reader, under default settings and under {@code copy: portable}, and
 * shows that each entry in the table of faults is real. docs/testing.md describes its options.
 */
class ReaderMatrixIT {
  private static final boolean WHOLE = Boolean.getBoolean("matrix");
  private static final Pattern READERS = Pattern.compile(System.getProperty("matrix.readers", ""));
  private static final Pattern TABLES = Pattern.compile(System.getProperty("matrix.only", ""));

  /** One lake, served under default settings and with portable copies. */
  private record Servers(Lake lake, Server plain, Server portable) {
    static Servers start(Lake lake, String zone) throws IOException, InterruptedException {
      String portable = "copy: portable\npartition-time-zone: %s\nmetadata-root: %s-portable";
      return new Servers(lake, serve(lake, ""), serve(lake, portable.formatted(zone, lake.root())));
    }
  }

  /**
   * A cell, and what must come of it.
   *
   * @param guarded false if the server's refusals and adjustments are lifted
   */
  private record Check(
      String group, MatrixCell cell, boolean guarded, Predicate<Outcome> expected) {}

  private static final List<Server> STARTED = new ArrayList<>();
  private static final Map<Corpus.Case, Rows> CORPUS_ROWS = new HashMap<>();
  private static Servers own;
  private static Servers corpus;
  private static Server unguarded;

  private static Server serve(Lake lake, String settings) throws IOException, InterruptedException {
    Server server = lake.serve(settings);
    STARTED.add(server);
    return server;
  }

  @BeforeAll
  static void start() throws Exception {
    Programs.tool("bench/bin/python");
    own = Servers.start(OddLake.LAKE, OddLake.ZONE);
    unguarded = serve(OddLake.LAKE, "accept-misreads: [pyiceberg, clickhouse]");
    corpus = WHOLE ? Servers.start(Corpus.unpack("matrix"), "UTC") : null;
  }

  @AfterAll
  static void stop() {
    STARTED.forEach(Server::close);
  }

  static Stream<MatrixReader> readers() {
    return Arrays.stream(MatrixReader.values())
        .filter(reader -> READERS.matcher(reader.known().id()).find());
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("readers")
  void getsNoWrongValueAndHasOnlyTheKnownFaults(MatrixReader reader) throws Exception {
    // Skips before any table is written, if the reader is not installed.
    reader.program();
    List<Check> checks = checks(reader);
    List<Request> requests =
        checks.stream().flatMap(each -> each.cell().requests(!each.guarded()).stream()).toList();

    Iterator<Answer> answers = reader.answer(requests, own.lake().root().getParent()).iterator();

    List<String> report = new ArrayList<>();
    List<String> unexpected = new ArrayList<>();
    Map<String, Integer> tally = new TreeMap<>();
    for (Check check : checks) {
      MatrixCell cell = check.cell();
      Result result = cell.judge(answers);
      tally.merge(check.group() + " " + result.outcome(), 1, Integer::sum);
      String line =
          "%s\t%s\t%s\t%s\t%.1500s"
              .formatted(
                  check.group(),
                  cell.table(),
                  result.outcome(),
                  cell.traits(),
                  result.detail().replaceAll("\\s+", " "));
      boolean expected = check.expected().test(result.outcome());
      report.add((expected ? "ok\t" : "unexpected\t") + line);
      if (!expected) {
        unexpected.add(line);
      }
    }
    report.add(tally.toString());
    Files.write(Path.of("target/matrix-%s.tsv".formatted(reader.known().id())), report);
    assertThat(unexpected).as("what %s was not expected to give", reader).isEmpty();
  }

  private static List<Check> checks(MatrixReader reader) throws IOException {
    List<Check> checks = new ArrayList<>();
    for (OddTable table : ReaderTables.ORDINARY) {
      addExactOrKnown(checks, reader, own, table.folder(), table.rows());
    }
    for (ReaderFault fault : MatrixReader.faults(reader.known())) {
      addFault(checks, fault);
    }
    if (WHOLE) {
      for (OddTable table :
          Stream.concat(OddTable.all().stream(), ReaderTables.BY_TRAIT.values().stream())
              .toList()) {
        if (TABLES.matcher(table.toString()).find()) {
          addExactOrKnown(checks, reader, own, table.folder(), table.rows());
        }
      }
      for (Corpus.Case table : Corpus.cases()) {
        if (!table.isBroken() && TABLES.matcher(table.name()).find()) {
          addExactOrKnown(checks, reader, corpus, corpus.lake().table(table.name()), rows(table));
        }
      }
    }
    return checks;
  }

  private static Rows rows(Corpus.Case table) throws IOException {
    if (!CORPUS_ROWS.containsKey(table)) {
      CORPUS_ROWS.put(table, table.rows(Collections.max(table.versions())));
    }
    return CORPUS_ROWS.get(table);
  }

  /** Which tables default settings may refuse to all readers is for other tests to say. */
  private static void addExactOrKnown(
      List<Check> checks, MatrixReader reader, Servers servers, DeltaFolder table, Rows rows) {
    if (servers.plain().load(table).statusCode() == 200) {
      checks.add(exactOrKnown("default", reader, MatrixCell.of(servers.plain(), table, rows)));
    }
    checks.add(exactOrKnown("portable", reader, MatrixCell.of(servers.portable(), table, rows)));
  }

  private static Check exactOrKnown(String group, MatrixReader reader, MatrixCell cell) {
    return new Check(group, cell, true, outcome -> cell.isExactOrKnown(reader, outcome));
  }

  /** The fault shows without the guard, the guard stops it, and the cure works. */
  private static void addFault(List<Check> checks, ReaderFault fault) {
    OddTable table = ReaderTables.BY_TRAIT.get(fault.trait());
    assertThat(table).as("the table that shows %s", fault).isNotNull();
    MatrixCell open = MatrixCell.of(unguarded, table.folder(), table.rows());
    MatrixCell guarded = MatrixCell.of(own.plain(), table.folder(), table.rows());
    switch (fault.effect()) {
      case MISREADS -> {
        checks.add(expect("unguarded", open, false, Outcome.WRONG));
        checks.add(expect("guarded", guarded, true, Outcome.REFUSED));
      }
      case NEEDS_ROW_READER -> {
        checks.add(expect("unguarded", open, false, Outcome.FAILS, Outcome.WRONG));
        checks.add(expect("guarded", guarded, true, Outcome.EXACT));
      }
      case FAILS ->
          checks.add(
              new Check(
                  "guarded",
                  guarded,
                  true,
                  outcome -> outcome == Outcome.FAILS && guarded.traits().contains(fault.trait())));
      case NEEDS_FIXED_CREDENTIAL -> throw new AssertionError("No test shows " + fault);
    }
    if (fault.cure() == Cure.COPY_PORTABLE || fault.cure() == Cure.COPY_WHEN_NEEDED) {
      MatrixCell cured = MatrixCell.of(own.portable(), table.folder(), table.rows());
      checks.add(expect("cured", cured, true, Outcome.EXACT));
    }
  }

  private static Check expect(String group, MatrixCell cell, boolean guarded, Outcome... outcomes) {
    return new Check(group, cell, guarded, List.of(outcomes)::contains);
  }
}

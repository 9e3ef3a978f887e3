package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.spark.MatrixCell.Outcome;
import io.deltaberg.conformance.spark.MatrixCell.Result;
import io.deltaberg.conformance.spark.MatrixReader.Request;
import io.deltaberg.readers.ReaderFault;
import io.deltaberg.readers.ReaderFault.Cure;
import io.deltaberg.readers.Trait;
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
import java.util.function.Function;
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

  private record Served(Lake lake, Server server) {
    static Served start(Lake lake, String settings) throws IOException, InterruptedException {
      Server server = lake.serve(settings);
      STARTED.add(server);
      return new Served(lake, server);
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
  private static Served plain;
  private static Served portable;
  private static Served unguarded;
  private static Served plainCorpus;
  private static Served portableCorpus;

  /** Copies get lakes of their own, because ClickHouse cannot read from a metadata root. */
  @BeforeAll
  static void start() throws Exception {
    Programs.tool("bench/bin/python");
    String copies = "copy: portable\npartition-time-zone: ";
    plain = Served.start(OddLake.LAKE, "");
    unguarded = Served.start(OddLake.LAKE, "accept-misreads: [pyiceberg, clickhouse]");
    portable = Served.start(Lake.create("odd-portable"), copies + OddLake.ZONE);
    if (WHOLE) {
      plainCorpus = Served.start(Corpus.unpack("matrix"), "");
      portableCorpus = Served.start(Corpus.unpack("matrix-portable"), copies + "UTC");
    }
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

    Iterator<Answer> answers = reader.answer(requests, plain.lake().root().getParent()).iterator();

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

  private static List<Check> checks(MatrixReader reader) throws Exception {
    List<Check> checks = new ArrayList<>();
    List<OddTable> tables = new ArrayList<>(ReaderTables.ORDINARY);
    if (WHOLE) {
      Stream.concat(OddTable.all().stream(), ReaderTables.BY_TRAIT.values().stream())
          .filter(table -> TABLES.matcher(table.toString()).find())
          .forEach(tables::add);
    }
    for (OddTable table : tables) {
      Rows rows = table.rows();
      addExactOrKnown(checks, "default", reader, plain, table.folder(), rows);
      addExactOrKnown(checks, "portable", reader, portable, table.folderIn(portable.lake()), rows);
    }
    for (ReaderFault fault : MatrixReader.faults(reader.known())) {
      addFault(checks, reader, fault);
    }
    for (Corpus.Case table : WHOLE ? Corpus.cases() : List.<Corpus.Case>of()) {
      String name = table.name();
      if (!table.isBroken() && TABLES.matcher(name).find()) {
        Rows rows = rows(table);
        addExactOrKnown(
            checks, "default", reader, plainCorpus, plainCorpus.lake().table(name), rows);
        addExactOrKnown(
            checks, "portable", reader, portableCorpus, portableCorpus.lake().table(name), rows);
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

  /** Which tables may be refused to all readers is for other tests to say. */
  private static void addExactOrKnown(
      List<Check> checks,
      String group,
      MatrixReader reader,
      Served served,
      DeltaFolder table,
      Rows rows) {
    if (served.server().load(table).statusCode() == 200) {
      MatrixCell cell = MatrixCell.of(reader, served.server(), table, rows);
      checks.add(new Check(group, cell, true, cell::isExactOrKnown));
    }
  }

  /** The fault shows without the guard, the guard stops it, and the cure works. */
  private static void addFault(List<Check> checks, MatrixReader reader, ReaderFault fault)
      throws Exception {
    OddTable table = ReaderTables.showing(fault);
    assertThat(table).as("the table that shows %s", fault).isNotNull();
    Rows rows = table.rows();
    Function<Served, MatrixCell> cell =
        served -> MatrixCell.of(reader, served.server(), table.folderIn(served.lake()), rows);
    MatrixCell open = cell.apply(unguarded);
    MatrixCell guarded =
        cell.apply(
            fault.trait() == Trait.METADATA_ROOT
                ? Served.start(
                    plain.lake(), "metadata-root: %s-root".formatted(plain.lake().root()))
                : plain);
    switch (fault.effect()) {
      case MISREADS -> {
        checks.add(expect("unguarded", open, false, Outcome.WRONG));
        checks.add(
            expect("guarded", guarded, true, fault.isRefused() ? Outcome.REFUSED : Outcome.WRONG));
      }
      case NEEDS_ROW_READER, NEEDS_SPARE_SCHEMA -> {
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
      checks.add(expect("cured", cell.apply(portable), true, Outcome.EXACT));
    }
  }

  private static Check expect(String group, MatrixCell cell, boolean guarded, Outcome... outcomes) {
    return new Check(group, cell, guarded, List.of(outcomes)::contains);
  }
}

package io.deltaberg.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.cli.AccessCheck.Outcome;
import io.deltaberg.cli.TableBatch.Target;
import io.deltaberg.cli.report.CheckQueries;
import io.deltaberg.cli.report.Grid;
import io.deltaberg.cli.report.Problem;
import io.deltaberg.cli.report.Report;
import io.deltaberg.cli.report.TableName;
import io.deltaberg.cli.report.Text;
import io.deltaberg.config.CatalogSettings;
import io.deltaberg.publish.Publisher;
import io.deltaberg.publish.Verification;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "verify",
    description = "Check access to the store, then the published metadata against every file.")
final class VerifyCommand extends TablesCommand {
  @Override
  Report run(TableBatch batch) {
    List<Outcome> access = new ArrayList<>();
    List<Warehouse> usable = new ArrayList<>();
    for (Warehouse warehouse : batch.warehouses()) {
      List<Outcome> outcomes =
          AccessCheck.run(
              warehouse,
              () ->
                  batch.in(warehouse).stream().filter(VerifyCommand::isAdmitted).limit(1).toList());
      access.addAll(outcomes);
      // A fault after the listing may be the first table's alone, so the others are still tried.
      if (outcomes.get(0).fault() == null) {
        usable.add(warehouse);
      }
    }
    Map<Warehouse, Sample> samples = new ConcurrentHashMap<>();
    List<Row> rows =
        batch.run(
            "Verifying",
            batch.targets(usable),
            (target, publisher) -> verify(target, publisher, samples),
            (target, problem) ->
                new Row(
                    target.name(),
                    problem.status(),
                    null,
                    null,
                    null,
                    List.of(),
                    null,
                    null,
                    problem));
    for (Warehouse warehouse : usable) {
      Sample sample = samples.get(warehouse);
      if (sample != null) {
        access.addAll(VendingCheck.run(warehouse, sample.table(), sample.published()));
      }
    }
    return new Result(access, rows);
  }

  /** A verified table, on which a vended credential can be tried. */
  private record Sample(TableSource table, Verification published) {
    /** Prefers a table that has data, and then the first name, so that each run tries the same. */
    static final Comparator<Sample> BEST_FIRST =
        Comparator.comparing((Sample sample) -> sample.published().dataFile() == null)
            .thenComparing(sample -> sample.table().name());
  }

  /** A table whose name is refused says nothing about access. Its own row gives the cause. */
  private static boolean isAdmitted(Target target) {
    try {
      target.source();
      return true;
    } catch (TableRefusedException refused) {
      return false;
    }
  }

  private static Row verify(Target target, Publisher publisher, Map<Warehouse, Sample> samples) {
    TableSource source = target.source();
    Verification found = publisher.verify(source);
    boolean sound = found.faults().isEmpty();
    if (sound) {
      samples.merge(
          target.warehouse(), new Sample(source, found), BinaryOperator.minBy(Sample.BEST_FIRST));
    }
    CatalogSettings catalog = target.warehouse().settings().catalog();
    CheckQueries counting =
        CheckQueries.counting(
            target.warehouse().name(),
            catalog == null ? null : catalog.name(),
            target.table(),
            source.location(),
            found.deltaVersion());
    return new Row(
        target.name(),
        sound ? "verified" : "faulty",
        found.deltaVersion(),
        found.files(),
        sound ? found.rows() : null,
        found.faults(),
        sound ? counting : null,
        sound ? counting.withColumns(found.schema()) : null,
        null);
  }

  record Row(
      @JsonUnwrapped TableName name,
      String status,
      @Nullable Long deltaVersion,
      @Nullable Long files,
      @Nullable Long rows,
      List<String> faults,
      @Nullable CheckQueries countQueries,
      @Nullable CheckQueries checkQueries,
      @JsonUnwrapped @Nullable Problem problem) {}

  record Result(List<Outcome> access, List<Row> tables) implements Report {
    @Override
    public boolean ok() {
      return access.stream().allMatch(outcome -> outcome.fault() == null)
          && !tables.isEmpty()
          && tables.stream().allMatch(row -> row.problem() == null && row.faults().isEmpty());
    }

    @Override
    public void print(PrintWriter out) {
      printAccess(out);
      printTables(out);
      long failed = access.stream().filter(outcome -> outcome.fault() != null).count();
      if (failed > 0) {
        out.println(Text.count(failed, "access check") + " failed.");
      }
      if (failed == 0 || !tables.isEmpty()) {
        out.println(Text.tally(tables.stream().map(Row::status).toList()));
      }
    }

    private void printAccess(PrintWriter out) {
      Grid grid = new Grid("ACCESS", "RESULT", "LOCATION");
      for (Outcome outcome : access) {
        grid.add(outcome.check(), outcome.fault() == null ? "ok" : "failed", outcome.location());
        if (outcome.fault() != null) {
          grid.note("Cause: " + outcome.fault());
        }
        if (outcome.needs() != null) {
          grid.note("Needs: " + outcome.needs());
        }
        if (outcome.note() != null) {
          grid.note("Note:  " + outcome.note());
        }
      }
      grid.print(out);
    }

    private void printTables(PrintWriter out) {
      Function<TableName, String> label = TableName.labels(tables, Row::name);
      Grid grid = new Grid("TABLE", "VERSION", "FILES", "ROWS", "STATUS");
      for (Row row : tables) {
        grid.add(
            label.apply(row.name()),
            Objects.toString(row.deltaVersion(), "-"),
            Objects.toString(row.files(), "-"),
            Objects.toString(row.rows(), "-"),
            row.status());
        row.faults().forEach(fault -> grid.note("Fault: " + fault));
        if (row.problem() != null) {
          row.problem().addTo(grid);
        }
        CheckQueries queries = row.checkQueries();
        if (queries != null) {
          grid.note("Delta:                    " + queries.delta());
          grid.note("Spark:                    " + queries.spark());
          grid.note("Snowflake, Trino, DuckDB: " + queries.ansi());
        }
      }
      grid.print(out);
    }
  }
}

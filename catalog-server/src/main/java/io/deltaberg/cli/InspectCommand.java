package io.deltaberg.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.cli.TableBatch.Target;
import io.deltaberg.cli.report.Grid;
import io.deltaberg.cli.report.Problem;
import io.deltaberg.cli.report.ReaderNotes;
import io.deltaberg.cli.report.Report;
import io.deltaberg.cli.report.TableName;
import io.deltaberg.cli.report.Text;
import io.deltaberg.directory.Discovery;
import io.deltaberg.directory.Discovery.Skipped;
import io.deltaberg.publish.Inspection;
import io.deltaberg.publish.ReaderFit;
import io.deltaberg.table.TableEvent;
import io.deltaberg.table.TableRefusedException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "inspect",
    description =
        "Say which tables can be served, and why not the others. Changes nothing in the lake.")
final class InspectCommand extends TablesCommand {
  @Option(
      names = "--reader",
      paramLabel = "NAME[@VERSION]",
      converter = ChosenReader.Converter.class,
      description =
          "Exit 1 if any table is not fit for this reader, such as pyiceberg or duckdb@1.5.2.")
  private @Nullable ChosenReader reader;

  @Override
  Report run(TableBatch batch) {
    List<Row> rows =
        batch.run(
            "Inspecting",
            batch.targets(),
            (target, publisher) -> Row.of(target, publisher.inspect(target.source()), reader),
            Row::failed);
    List<Skipped> skipped =
        batch.warehouses().stream()
            .filter(warehouse -> batch.isWholeLake())
            .flatMap(warehouse -> skipped(batch, warehouse))
            .toList();
    return new Result(rows, skipped, reader == null ? null : reader.toString());
  }

  private static Stream<Skipped> skipped(TableBatch batch, Warehouse warehouse) {
    Discovery discovery = batch.discovery(warehouse);
    List<List<Skipped>> inside =
        batch.run(
            "Looking inside",
            List.copyOf(discovery.locations().values()),
            (location, publisher) -> warehouse.directory().tablesInside(location),
            (table, problem) ->
                List.of(
                    new Skipped(
                        table, "it cannot be searched for other tables: " + problem.reason())));
    return Stream.concat(discovery.skipped().stream(), inside.stream().flatMap(List::stream));
  }

  /** Figures are null if the log cannot be read. */
  record Row(
      @JsonUnwrapped TableName name,
      String status,
      @Nullable Long deltaVersion,
      @Nullable Long files,
      @Nullable Long bytes,
      List<String> features,
      @Nullable Long formatVersion,
      long copyBytes,
      List<String> warnings,
      Map<String, String> leftOut,
      List<ReaderFit> readers,
      List<TableEvent> events,
      @JsonUnwrapped @Nullable Problem problem) {

    static Row of(Target target, Inspection found, @Nullable ChosenReader chosen) {
      ReaderFit.Basis basis = found.readers();
      TableRefusedException refusal = found.refusal();
      Problem problem = refusal == null ? null : Problem.of(refusal);
      return new Row(
          target.name(),
          problem == null ? "served" : problem.status(),
          known(found.deltaVersion()),
          known(found.files()),
          known(found.bytes()),
          found.features(),
          known(found.formatVersion()),
          Math.max(found.copyBytes(), refusal == null ? 0 : refusal.copyBytes()),
          found.warnings(),
          found.leftOut(),
          basis == null
              ? List.of()
              : chosen == null
                  ? basis.allFits()
                  : List.of(basis.fit(chosen.reader(), chosen.version())),
          found.events(),
          problem);
    }

    static Row failed(Target target, Problem problem) {
      return new Row(
          target.name(),
          problem.status(),
          null,
          null,
          null,
          List.of(),
          null,
          0,
          List.of(),
          Map.of(),
          List.of(),
          List.of(),
          problem);
    }

    private static @Nullable Long known(long figure) {
      return figure < 0 ? null : figure;
    }

    boolean isFitForItsReaders() {
      return problem == null
          && readers.stream().allMatch(fit -> fit.status() == ReaderFit.Status.READS);
    }

    String verdict() {
      return copyBytes <= 0 ? status : status + ", needs " + Text.bytes(copyBytes) + " copied";
    }
  }

  /**
   * @param reader the one for which every table must be fit, if any
   */
  record Result(List<Row> tables, List<Skipped> skipped, @Nullable String reader)
      implements Report {
    @Override
    public boolean ok() {
      return !tables.isEmpty()
          && tables.stream()
              .allMatch(row -> reader == null ? row.problem() == null : row.isFitForItsReaders());
    }

    @Override
    public void print(PrintWriter out) {
      Function<TableName, String> label = TableName.labels(tables, Row::name);
      Grid grid = new Grid("TABLE", "VERSION", "FILES", "SIZE", "STATUS", "FEATURES");
      for (Row row : tables) {
        grid.add(
            label.apply(row.name()),
            figure(row.deltaVersion(), Long::toString),
            figure(row.files(), Text::number),
            figure(row.bytes(), Text::bytes),
            row.verdict(),
            String.join(", ", row.features()));
        row.leftOut()
            .forEach(
                (column, cause) ->
                    grid.note("Left out: the column %s, which %s".formatted(column, cause)));
        ReaderNotes.addTo(grid, row.readers());
        row.warnings().forEach(warning -> grid.note("Warning: " + warning));
        row.events()
            .forEach(
                event ->
                    grid.note(
                        "%s, version %d: %s, because %s"
                            .formatted(
                                event.time(), event.deltaVersion(), event.kind(), event.reason())));
        if (row.problem() != null) {
          row.problem().addTo(grid);
        }
      }
      grid.print(out);

      Grid folders = new Grid("SKIPPED", "BECAUSE");
      skipped.forEach(folder -> folders.add(folder.location(), folder.reason()));
      folders.print(out);

      long copyBytes = tables.stream().mapToLong(Row::copyBytes).sum();
      out.println(
          Text.tally(tables.stream().map(Row::status).toList())
              + (copyBytes > 0 ? " Copies take " + Text.bytes(copyBytes) + "." : ""));
      if (reader != null) {
        out.println(
            "Fit for %s: %s of %s."
                .formatted(
                    reader,
                    Text.number(tables.stream().filter(Row::isFitForItsReaders).count()),
                    Text.count(tables.size(), "table")));
      }
    }

    private static String figure(@Nullable Long value, LongFunction<String> format) {
      return value == null ? "-" : format.apply(value);
    }
  }
}

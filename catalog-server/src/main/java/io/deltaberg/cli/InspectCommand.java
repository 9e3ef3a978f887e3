package io.deltaberg.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.cli.TableBatch.Target;
import io.deltaberg.cli.report.Grid;
import io.deltaberg.cli.report.Problem;
import io.deltaberg.cli.report.Report;
import io.deltaberg.cli.report.TableName;
import io.deltaberg.cli.report.Text;
import io.deltaberg.directory.Discovery;
import io.deltaberg.directory.Discovery.Skipped;
import io.deltaberg.publish.Inspection;
import io.deltaberg.table.TableEvent;
import io.deltaberg.table.TableRefusedException;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "inspect",
    description = "Say which tables can be served, and why not the others. Changes nothing in the lake.")
final class InspectCommand extends TablesCommand {
  @Override
  Report run(TableBatch survey) {
    List<Row> rows =
        survey.run(
            "Inspecting",
            survey.targets(),
            (target, publisher) -> Row.of(target, publisher.inspect(target.source())),
            Row::failed);
    List<Skipped> skipped =
        survey.warehouses().stream()
            .filter(warehouse -> survey.isWholeLake())
            .flatMap(warehouse -> skipped(survey, warehouse))
            .toList();
    return new Result(rows, skipped);
  }

  private static Stream<Skipped> skipped(TableBatch survey, Warehouse warehouse) {
    Discovery discovery = survey.discovery(warehouse);
    List<List<Skipped>> inside =
        survey.run(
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
      List<TableEvent> events,
      @JsonUnwrapped @Nullable Problem problem) {

    static Row of(Target target, Inspection found) {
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
          List.of(),
          problem);
    }

    private static @Nullable Long known(long figure) {
      return figure < 0 ? null : figure;
    }

    String verdict() {
      return copyBytes <= 0 ? status : status + ", needs " + Text.bytes(copyBytes) + " copied";
    }
  }

  record Result(List<Row> tables, List<Skipped> skipped) implements Report {
    @Override
    public boolean ok() {
      return !tables.isEmpty() && tables.stream().allMatch(row -> row.problem() == null);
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
    }

    private static String figure(@Nullable Long value, LongFunction<String> format) {
      return value == null ? "-" : format.apply(value);
    }
  }
}

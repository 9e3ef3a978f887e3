package io.deltaberg.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.cli.report.Grid;
import io.deltaberg.cli.report.Problem;
import io.deltaberg.cli.report.Report;
import io.deltaberg.cli.report.TableName;
import io.deltaberg.cli.report.Text;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.server.Preflight;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(name = "sync", description = "Bring the stored Iceberg metadata of tables up to date.")
final class SyncCommand extends TablesCommand {
  @Override
  void check(Warehouse warehouse) {
    super.check(warehouse);
    Preflight.checkWritable(warehouse);
  }

  @Override
  Report run(TableBatch batch) {
    return new Result(
        batch.run(
            "Syncing",
            batch.targets(),
            (target, publisher) -> {
              // With no server, nothing else would ever remove what has been superseded.
              Publication done = publisher.cleanUp(target.source(), null);
              return new Row(
                  target.name(), "current", done.deltaVersion(), done.metadataLocation(), null);
            },
            (target, problem) -> new Row(target.name(), problem.status(), null, null, problem)));
  }

  record Row(
      @JsonUnwrapped TableName name,
      String status,
      @Nullable Long deltaVersion,
      @Nullable String metadataLocation,
      @JsonUnwrapped @Nullable Problem problem) {}

  record Result(List<Row> tables) implements Report {
    @Override
    public boolean ok() {
      return !tables.isEmpty() && tables.stream().allMatch(row -> row.problem() == null);
    }

    @Override
    public void print(PrintWriter out) {
      Function<TableName, String> label = TableName.labels(tables, Row::name);
      Grid grid = new Grid("TABLE", "VERSION", "STATUS", "METADATA");
      for (Row row : tables) {
        grid.add(
            label.apply(row.name()),
            Objects.toString(row.deltaVersion(), "-"),
            row.status(),
            Objects.toString(row.metadataLocation(), ""));
        if (row.problem() != null) {
          row.problem().addTo(grid);
        }
      }
      grid.print(out);
      out.println(Text.tally(tables.stream().map(Row::status).toList()));
    }
  }
}

package io.deltaberg.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.cli.TableBatch.Target;
import io.deltaberg.cli.report.Grid;
import io.deltaberg.cli.report.Problem;
import io.deltaberg.cli.report.Report;
import io.deltaberg.cli.report.Text;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.publish.Publisher;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "purge",
    description = "List the metadata and copies that deltaberg wrote; with --yes, delete them.")
final class PurgeCommand extends TablesCommand {
  @Option(names = "--yes", description = "Delete. Without this, nothing is changed.")
  private boolean yes;

  @Option(
      names = "--history",
      description = "Keep each table's current snapshot, and delete only what older ones need.")
  private boolean history;

  private final Parallel parallel = new Parallel();

  @Override
  Report run(TableBatch batch) {
    String activity = yes ? "Purging" : "Listing";
    List<Row> rows =
        new ArrayList<>(
            batch.run(
                activity,
                batch.targets(),
                (target, publisher) -> purgeTable(batch, target, publisher),
                (target, problem) ->
                    new Row(
                        target.warehouse().name(),
                        target.table().toString(),
                        null,
                        0,
                        0,
                        problem)));
    for (Warehouse warehouse : batch.isWholeLake() ? batch.warehouses() : List.<Warehouse>of()) {
      rows.addAll(
          batch.run(
              activity,
              OutputFolder.orphans(warehouse, batch.discovery(warehouse)),
              (folder, publisher) -> Row.of(warehouse, null, folder, purge(folder)),
              (folder, problem) ->
                  new Row(warehouse.name(), null, folder.location(), 0, 0, problem)));
    }
    rows.removeIf(row -> row.files() == 0 && row.problem() == null);
    return new Result(yes, history, rows);
  }

  /** A table may have been served before its name was refused, and our files must still go. */
  private Row purgeRefused(TableBatch batch, Target target) {
    Warehouse warehouse = target.warehouse();
    String location =
        requireNonNullElse(batch.discovery(warehouse).locations().get(target.table()), "");
    OutputFolder folder =
        new OutputFolder(warehouse.storage(), warehouse.locations().ownFolder(location));
    boolean isReachable =
        warehouse.locations().tableRoots().stream()
            .anyMatch(root -> Locations.isAtOrInside(location, root));
    return Row.of(
        warehouse, target.table().toString(), folder, isReachable ? purge(folder) : List.of());
  }

  private Row purgeTable(TableBatch batch, Target target, Publisher publisher) {
    TableSource source;
    try {
      source = target.source();
    } catch (TableRefusedException refused) {
      if (history) {
        throw refused;
      }
      return purgeRefused(batch, target);
    }
    OutputFolder folder = new OutputFolder(source.storage(), source.folder());
    List<FileInfo> files;
    if (history && yes && folder.isPublished()) {
      List<FileInfo> before = folder.files();
      publisher.forgetHistory(source);
      Set<String> kept =
          folder.files().stream().map(FileInfo::location).collect(Collectors.toSet());
      files = before.stream().filter(file -> !kept.contains(file.location())).toList();
    } else {
      files = purge(folder);
    }
    return Row.of(target.warehouse(), source.name(), folder, files);
  }

  private List<FileInfo> purge(OutputFolder folder) {
    List<FileInfo> files = folder.files();
    if (yes) {
      parallel.forEach(files, Parallel.CALLS, file -> folder.storage().delete(file.location()));
    }
    return files;
  }

  /**
   * @param table null if the folder's table is gone
   */
  record Row(
      String warehouse,
      @Nullable String table,
      @Nullable String folder,
      long files,
      long bytes,
      @JsonUnwrapped @Nullable Problem problem) {

    static Row of(
        Warehouse warehouse, @Nullable String table, OutputFolder folder, List<FileInfo> files) {
      long bytes = files.stream().mapToLong(FileInfo::size).sum();
      return new Row(warehouse.name(), table, folder.location(), files.size(), bytes, null);
    }
  }

  record Result(boolean deleted, boolean historyOnly, List<Row> folders) implements Report {
    @Override
    public boolean ok() {
      return folders.stream().allMatch(row -> row.problem() == null);
    }

    @Override
    public void print(PrintWriter out) {
      Grid grid = new Grid("TABLE", "FILES", "SIZE", "FOLDER");
      for (Row row : folders) {
        grid.add(
            Objects.toString(row.table(), "(orphan)"),
            Text.number(row.files()),
            Text.bytes(row.bytes()),
            Objects.toString(row.folder(), "-"));
        if (row.problem() != null) {
          row.problem().addTo(grid);
        }
      }
      grid.print(out);
      out.println(summary());
    }

    private String summary() {
      if (folders.isEmpty()) {
        return "Nothing to delete.";
      }
      String amount =
          "%s (%s)"
              .formatted(
                  Text.count(folders.stream().mapToLong(Row::files).sum(), "file"),
                  Text.bytes(folders.stream().mapToLong(Row::bytes).sum()));
      if (deleted) {
        return "Deleted %s.%s".formatted(amount, ok() ? "" : " Some folders failed; see above.");
      }
      return historyOnly
          ? "With --yes, this deletes those of %s that no current snapshot needs.".formatted(amount)
          : "With --yes, this deletes %s.".formatted(amount);
    }
  }
}

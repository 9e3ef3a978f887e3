package io.deltaberg.cli;

import com.google.common.base.Throwables;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.cli.report.Problem;
import io.deltaberg.cli.report.Progress;
import io.deltaberg.cli.report.TableName;
import io.deltaberg.cli.report.Text;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.directory.Discovery;
import io.deltaberg.publish.Publisher;
import io.deltaberg.server.CannotRunException;
import io.deltaberg.table.CheckProgress;
import io.deltaberg.table.NoDeltaTableException;
import io.deltaberg.table.TableSource;
import java.io.PrintWriter;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;

/** The tables that a command was given, and the means to work on several at a time. */
final class TableBatch {
  record Target(
      Warehouse warehouse, TableIdentifier table, boolean reuseSettings, CheckProgress progress) {
    TableName name() {
      return new TableName(warehouse.name(), table.toString());
    }

    /** May ask the store, so it belongs with the work on the table. */
    TableSource source() {
      TableSource found = warehouse.source(table);
      return new TableSource(
          found.name(),
          found.namedByCatalog(),
          found.location(),
          found.folder(),
          found.warehouseLocation(),
          found.storage(),
          found.parallel(),
          found.commits(),
          found.settings(),
          reuseSettings,
          found.copyBudget(),
          progress);
    }

    Optional<String> describeProgress() {
      return progress.describe().map(state -> state + " in " + Text.oneLine(table.toString()));
    }
  }

  /**
   * @param tables dotted names; empty for all
   * @param reuseSettings see {@link TableSource#reuseSettings}
   */
  record Choice(List<String> tables, boolean reuseSettings, int parallel) {}

  private final List<Warehouse> warehouses;
  private final Choice choice;
  private final Scheduler scheduler;
  private final PrintWriter terminal;
  private final Map<Warehouse, Discovery> discoveries = new HashMap<>();

  TableBatch(List<Warehouse> warehouses, Choice choice, Scheduler scheduler, PrintWriter terminal) {
    this.warehouses = warehouses;
    this.choice = choice;
    this.scheduler = scheduler;
    this.terminal = terminal;
  }

  List<Warehouse> warehouses() {
    return warehouses;
  }

  boolean isWholeLake() {
    return choice.tables().isEmpty();
  }

  synchronized Discovery discovery(Warehouse warehouse) {
    return discoveries.computeIfAbsent(warehouse, Warehouse::discover);
  }

  List<Target> targets() {
    return targets(warehouses);
  }

  /** The chosen tables of some warehouses. */
  List<Target> targets(List<Warehouse> among) {
    List<Target> targets = among.stream().flatMap(warehouse -> in(warehouse).stream()).toList();
    for (String name : among.equals(warehouses) ? choice.tables() : List.<String>of()) {
      if (targets.stream().noneMatch(target -> isNamed(target.table(), name))
          && among.stream().allMatch(warehouse -> find(warehouse, name).isEmpty())) {
        throw new CannotRunException("no such table: " + name + whyNotListed(name));
      }
    }
    return targets;
  }

  private String whyNotListed(String name) {
    return warehouses.stream()
        .flatMap(warehouse -> discovery(warehouse).skipped().stream())
        .filter(skipped -> skipped.location().equals(name))
        .findFirst()
        .map(skipped -> ", because " + skipped.reason())
        .orElse("");
  }

  List<Target> in(Warehouse warehouse) {
    List<TableIdentifier> tables =
        isWholeLake()
            ? discovery(warehouse).tables()
            : choice.tables().stream()
                .flatMap(n -> find(warehouse, n).stream())
                .distinct()
                .toList();
    return tables.stream()
        .map(table -> new Target(warehouse, table, choice.reuseSettings(), new CheckProgress()))
        .toList();
  }

  /** Walks the lake only if the plain reading fails, as it does for a folder with a dot. */
  private List<TableIdentifier> find(Warehouse warehouse, String name) {
    if (name.matches("[^.\0]+(\\.[^.\0]+)*")) {
      TableIdentifier plain = TableIdentifier.parse(name.contains(".") ? name : "default." + name);
      if (warehouse.tableExists(plain)) {
        return List.of(plain);
      }
      Optional<TableIdentifier> listed =
          warehouse.directory().listedSpelling(plain).filter(warehouse::tableExists);
      if (listed.isPresent()) {
        return List.of(listed.get());
      }
    }
    return discovery(warehouse).tables().stream().filter(table -> isNamed(table, name)).toList();
  }

  private static boolean isNamed(TableIdentifier table, String name) {
    return table.toString().equals(name) || table.toString().equals("default." + name);
  }

  /** Results in the order of the inputs. One table's failure does not stop the others. */
  <T, R> List<R> run(
      String activity,
      List<T> inputs,
      BiFunction<T, Publisher, R> work,
      BiFunction<T, Problem, R> onProblem) {

    Supplier<List<String>> checks =
        () ->
            inputs.stream()
                .filter(Target.class::isInstance)
                .flatMap(input -> ((Target) input).describeProgress().stream())
                .toList();
    try (Progress progress = new Progress(terminal, activity, inputs.size(), checks);
        Scheduler.Queue queue = scheduler.queue(choice.parallel())) {
      List<CompletableFuture<R>> results =
          inputs.stream()
              .map(
                  input ->
                      queue
                          .submit(
                              input,
                              input,
                              heap -> workOn(input, work, new Publisher(Clock.systemUTC(), heap)))
                          .exceptionally(
                              failure -> {
                                Throwables.throwIfInstanceOf(failure, Error.class);
                                return onProblem.apply(
                                    input, Problem.of((RuntimeException) failure));
                              })
                          .whenComplete((result, failure) -> progress.advance()))
              .toList();
      return results.stream().map(Futures::join).toList();
    }
  }

  private static <T, R> R workOn(T input, BiFunction<T, Publisher, R> work, Publisher publisher) {
    try {
      return work.apply(input, publisher);
    } catch (NoDeltaTableException noLog) {
      // A table that still has a name is refused with a remedy, as its load would be.
      if (input instanceof Target target) {
        target.warehouse().directory().noteNoLog(target.table(), target.source().location());
      }
      throw noLog;
    }
  }
}

package io.deltaberg.cli;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.cli.report.Report;
import io.deltaberg.config.Settings;
import io.deltaberg.server.CannotRunException;
import io.deltaberg.server.Preflight;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that works through a lake's tables with no server, and prints a report. */
abstract class TablesCommand implements Callable<Integer> {
  private static final int MAX_PARALLEL = 256;

  @Spec private CommandSpec spec;
  @Mixin private LakeOptions lake;

  @Option(names = "--warehouse", paramLabel = "NAME", description = "Only this warehouse.")
  private @Nullable String warehouseName;

  @Option(
      names = "--table",
      paramLabel = "NAME",
      description = "Only this table, such as sales.orders. May be repeated.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--parallel", paramLabel = "N", description = "Tables at a time (16).")
  private int parallel = 16;

  @Option(names = "--json", description = "Print the report as JSON.")
  private boolean json;

  abstract Report run(TableBatch batch);

  @Override
  public final Integer call() throws JsonProcessingException {
    if (parallel < 1 || parallel > MAX_PARALLEL) {
      throw new CannotRunException("--parallel must be from 1 to " + MAX_PARALLEL);
    }
    Logging.beQuiet();
    Settings settings = lake.settings();
    TableBatch.Choice choice = new TableBatch.Choice(tables, !lake.hasSettingsFile(), parallel);

    try (Warehouses catalog = Warehouses.open(settings, new CompositeMeterRegistry())) {
      List<Warehouse> warehouses = chosen(catalog);
      warehouses.forEach(this::check);
      Report report =
          run(new TableBatch(warehouses, choice, catalog.scheduler(), spec.commandLine().getErr()));
      print(report, spec.commandLine().getOut());
      return report.ok() ? 0 : Main.FAULT_FOUND;
    }
  }

  /** Throws {@link CannotRunException} if the command could do nothing in this warehouse. */
  void check(Warehouse warehouse) {
    Preflight.checkReadable(warehouse.locations());
  }

  private List<Warehouse> chosen(Warehouses catalog) {
    if (warehouseName == null) {
      return catalog.warehouses();
    }
    return List.of(
        catalog
            .warehouse(warehouseName)
            .orElseThrow(() -> new CannotRunException("no such warehouse: " + warehouseName)));
  }

  private void print(Report report, PrintWriter out) throws JsonProcessingException {
    if (!json) {
      report.print(out);
      return;
    }
    ObjectMapper mapper =
        new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
            .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);
    ObjectNode document = mapper.createObjectNode().put("ok", report.ok());
    document.setAll(mapper.<ObjectNode>valueToTree(report));
    out.println(mapper.writerWithDefaultPrettyPrinter().writeValueAsString(document));
  }
}

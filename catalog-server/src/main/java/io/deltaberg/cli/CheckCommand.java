package io.deltaberg.cli;

import static java.util.stream.Collectors.joining;

import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.cli.report.Text;
import io.deltaberg.config.Settings;
import io.deltaberg.config.WarehouseSettings;
import io.deltaberg.http.RestServer;
import io.deltaberg.server.Preflight;
import io.deltaberg.server.Server;
import io.deltaberg.server.UnmatchedNames;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "check",
    description = "Validate a settings file, and name the grants and keys that match nothing.")
final class CheckCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private LakeOptions lake;

  @Option(
      names = "--offline",
      description = "Ask no store or catalog, and so check only the file itself.")
  private boolean offline;

  @Override
  public Integer call() {
    Settings settings = lake.settings();
    UnmatchedNames names = new UnmatchedNames(settings, null);
    List<String> findings = new ArrayList<>(names.ofWarehouses());
    RestServer.requireSafeHost(settings);
    try (Warehouses catalog = Warehouses.open(settings, new CompositeMeterRegistry())) {
      for (Warehouse warehouse : catalog.warehouses()) {
        VendingSettings vending = warehouse.settings().vending();
        if (vending != null) {
          Server.vendor(warehouse, vending).close();
        }
        if (!offline) {
          Preflight.checkReadable(warehouse.locations());
          findings.addAll(names.in(warehouse));
        }
      }
    }
    PrintWriter out = spec.commandLine().getOut();
    findings.forEach(finding -> out.println(Text.oneLine(finding)));
    if (!findings.isEmpty()) {
      return Main.FAULT_FOUND;
    }
    out.println(
        "The settings are valid. Warehouses: "
            + settings.warehouses().stream().map(WarehouseSettings::name).collect(joining(", ")));
    return 0;
  }
}

package io.deltaberg.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendingException;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.cli.TableBatch.Target;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.server.Server;
import io.deltaberg.storage.CatalogCredentialStorage;
import io.deltaberg.storage.Cloud;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tries each thing that a server does in a warehouse's store, on the first of its tables. */
final class AccessCheck {
  enum Step {
    LIST("s3:ListBucket", "storage.objects.list", "Storage Blob Data Reader", "read"),
    READ("s3:GetObject", "storage.objects.get", "Storage Blob Data Reader", "read"),
    CREATE_IF_ABSENT(
        "s3:PutObject", "storage.objects.create", "Storage Blob Data Contributor", "write"),
    DELETE("s3:DeleteObject", "storage.objects.delete", "Storage Blob Data Contributor", "write"),
    VEND("sts:AssumeRole", "the cloud-platform OAuth scope", "Storage Blob Delegator", "");

    private final String s3;
    private final String gcs;
    private final String azure;
    private final String disk;

    Step(String s3, String gcs, String azure, String disk) {
      this.s3 = s3;
      this.gcs = gcs;
      this.azure = azure;
      this.disk = disk;
    }

    String permission(String location) {
      return switch (Cloud.of(location)) {
        case S3 -> s3;
        case GCS -> gcs;
        case LOCAL -> disk + " permission";
        case AZURE -> "the role " + azure;
      };
    }
  }

  /**
   * @param fault null if the step passed
   * @param needs the permission, if the store denied the step
   */
  record Outcome(
      String warehouse,
      String check,
      String location,
      @Nullable String fault,
      @Nullable String needs,
      @Nullable String note) {}

  private final Warehouse warehouse;
  private final Storage storage;
  private final List<Outcome> outcomes = new ArrayList<>();

  private AccessCheck(Warehouse warehouse) {
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
  }

  static List<Outcome> run(Warehouse warehouse, Supplier<List<Target>> targets) {
    AccessCheck check = new AccessCheck(warehouse);
    List<TableSource> first = new ArrayList<>();
    check.attempt(
        Step.LIST,
        warehouse.location(),
        () -> targets.get().stream().limit(1).map(Target::source).forEach(first::add));
    first.forEach(check::tryTable);
    return check.outcomes;
  }

  private void tryTable(TableSource table) {
    attempt(Step.READ, table.location(), () -> readLog(table));

    String probe = new OutputPaths(table.folder()).newProbe();
    if (attempt(Step.CREATE_IF_ABSENT, table.folder(), () -> createTwice(probe))) {
      attempt(Step.DELETE, table.folder(), () -> storage.delete(probe));
    }

    VendingSettings vending = warehouse.settings().vending();
    if (vending != null) {
      try (CredentialVendor vendor = Server.vendor(warehouse, vending)) {
        // Where a catalog gives credentials, ours need only open the metadata.
        String data =
            table.storage() instanceof CatalogCredentialStorage ? table.folder() : table.location();
        attempt(Step.VEND, data, () -> vendor.vend(data, table.folder()));
      }
    }
  }

  private static void readLog(TableSource table) {
    table.storage().list(LogFolder.of(table.location()), null).files().stream()
        .filter(file -> file.size() > 0)
        .reduce((earlier, later) -> later)
        .ifPresent(file -> table.storage().read(file.location(), 0, 1));
  }

  private void createTwice(String probe) {
    storage.create(probe, Content.of("first".getBytes(UTF_8)));
    if (storage.create(probe, Content.of("second".getBytes(UTF_8)))) {
      storage.delete(probe);
      throw new StorageException(
          "The store replaced a file that it was asked to create only if absent,"
              + " so two servers could overwrite each other's metadata",
          null);
    }
  }

  private boolean attempt(Step step, String location, Runnable action) {
    String fault = null;
    String needs = null;
    try {
      action.run();
    } catch (StorageDeniedException | VendingException e) {
      fault = e.getMessage();
      needs = step.permission(location);
    } catch (StorageException e) {
      fault = e.getMessage();
    }
    String name = step.name().toLowerCase(Locale.ROOT).replace('_', '-');
    outcomes.add(new Outcome(warehouse.name(), name, location, fault, needs, null));
    return fault == null;
  }
}

package io.deltaberg.cli;

import static java.util.stream.Collectors.joining;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendedCredential;
import io.deltaberg.auth.vending.VendingException;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.cli.AccessCheck.Outcome;
import io.deltaberg.publish.Verification;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.server.Server;
import io.deltaberg.storage.CatalogCredentialStorage;
import io.deltaberg.storage.Cloud;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.wiring.Storages;
import io.deltaberg.table.TableSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Uses a vended credential as a client would, to show that it reads its table and does nothing
 * else. Only the cloud can show that, since its own policies have a say.
 */
final class VendingCheck {
  /** How many folders are listed in search of a file outside the table. */
  private static final int MAX_LISTINGS = 30;

  private final Warehouse warehouse;
  private final TableSource table;

  /** One for the table and its metadata, or else one for each in that order. */
  private final List<VendedCredential> credentials;

  private final List<Outcome> outcomes = new ArrayList<>();

  private VendingCheck(Warehouse warehouse, TableSource table, List<VendedCredential> credentials) {
    this.warehouse = warehouse;
    this.table = table;
    this.credentials = credentials;
  }

  /** Empty if the warehouse does not vend. */
  static List<Outcome> run(Warehouse warehouse, TableSource table, Verification published) {
    VendingSettings vending = warehouse.settings().vending();
    if (vending == null) {
      return List.of();
    }
    VendingCheck check;
    try (CredentialVendor vendor = Server.vendor(warehouse, vending)) {
      check = new VendingCheck(warehouse, table, vend(vendor, table, published.deltaVersion()));
    } catch (VendingException e) {
      return List.of(
          new Outcome(warehouse.name(), "vend", table.location(), e.getMessage(), null, null));
    }
    if (published.dataFile() != null) {
      check.read("vended-read-data", published.dataFile());
    }
    check.read("vended-read-metadata", published.metadataLocation());
    // A credential that does not work at all is denied everything, which proves nothing.
    if (check.outcomes.stream().anyMatch(outcome -> outcome.fault() == null)) {
      check.write();
      check.readOutside();
    }
    return check.outcomes;
  }

  private static List<VendedCredential> vend(
      CredentialVendor vendor, TableSource table, long version) {
    if (!(table.storage() instanceof CatalogCredentialStorage storage)) {
      return List.of(vendor.vend(table.location(), table.folder()));
    }
    FileInfo commit =
        table
            .commits()
            .listFrom(version)
            .fileOf(version)
            .orElseThrow(() -> new VendingException("The table's log has just changed", null));
    return storage.vend(vendor, table.folder(), commit.location());
  }

  private void read(String check, String location) {
    try (Storage client = asClient(location)) {
      client.read(location, 0, 1);
      add(check, location, null, null, null);
    } catch (StorageDeniedException e) {
      add(check, location, e.getMessage(), neededToRead(), null);
    } catch (StorageException e) {
      add(check, location, e.getMessage(), null, describeAddress());
    }
  }

  private String neededToRead() {
    return switch (Cloud.of(table.location())) {
      case S3 ->
          "s3:GetObject for the vending role, and kms:Decrypt if the file is encrypted with KMS";
      case AZURE -> "the role Storage Blob Data Reader, and an account that allows this SAS";
      case GCS, LOCAL -> "storage.objects.get, and uniform bucket-level access";
    };
  }

  private String describeAddress() {
    VendedCredential credential = credentials.get(0);
    String address =
        Stream.of("client.region", "s3.endpoint", "gcs.service.host")
            .filter(credential.config()::containsKey)
            .map(key -> key + "=" + credential.config().get(key))
            .collect(joining(", "));
    return "Clients are sent to %s. Run verify on a machine that can reach what they can"
        .formatted(address.isEmpty() ? "the cloud's own address" : address);
  }

  /** Writes only where the server can delete the file again. */
  private void write() {
    String check = "vended-cannot-write";
    String probe = new OutputPaths(table.folder()).newProbe();
    String fault = "The vended credential wrote a file";
    try (Storage client = asClient(probe)) {
      client.put(probe, Content.of(new byte[1]));
    } catch (StorageDeniedException expected) {
      add(check, table.folder(), null, null, null);
      return;
    } catch (StorageException e) {
      // The write may have happened although its reply was lost.
      fault = e.getMessage();
    }
    String note = null;
    try {
      table.storage().delete(probe);
    } catch (StorageException e) {
      note = e.getMessage();
    }
    add(check, table.folder(), fault, null, note);
  }

  /**
   * S3 also denies a read of an absent file to anyone who may not list the bucket. So a denial is
   * proof only for a file that the server has seen.
   */
  private void readOutside() {
    String check = "vended-cannot-read-outside";
    if (table.location().equals(Locations.store(table.location()))) {
      return;
    }
    Optional<String> existing = findFileOutside();
    String location = existing.orElse(table.location() + "-" + UUID.randomUUID() + "/absent");
    try (Storage client = asClient(location)) {
      client.read(location, 0, 1);
      add(check, location, "The vended credential read a file outside its table", null, null);
    } catch (StorageDeniedException expected) {
      add(
          check,
          location,
          null,
          null,
          existing.isPresent()
              ? null
              : "No file outside the table was found, so an absent one was tried, which proves less");
    } catch (MissingFileException e) {
      add(
          check,
          location,
          "The vended credential may look for files outside its table",
          null,
          null);
    } catch (StorageException e) {
      add(check, location, e.getMessage(), null, null);
    }
  }

  /** Starts beside the table, where a rule with too short a prefix would reach. */
  private Optional<String> findFileOutside() {
    Deque<String> folders = new ArrayDeque<>();
    folders.add(table.location().substring(0, table.location().lastIndexOf('/')));
    folders.addAll(warehouse.locations().tableRoots());
    Set<String> visited = new HashSet<>(List.of(table.location(), table.folder()));
    for (int listings = 0; listings < MAX_LISTINGS && !folders.isEmpty(); ) {
      String folder = folders.pop();
      if (visited.add(folder)) {
        listings++;
        try {
          Storage.Listing listing = warehouse.storage().list(folder, null);
          if (!listing.files().isEmpty()) {
            return Optional.of(listing.files().get(0).location());
          }
          listing.folders().forEach(name -> folders.push(folder + "/" + name));
        } catch (StorageException notOursToList) {
          // The next folder may do as well.
        }
      }
    }
    return Optional.empty();
  }

  private Storage asClient(String location) {
    VendedCredential credential =
        credentials.get(Locations.isInside(location, table.folder()) ? credentials.size() - 1 : 0);
    return Storages.asClient(location, credential.config(), warehouse.settings().storage());
  }

  private void add(
      String check,
      String location,
      @Nullable String fault,
      @Nullable String needs,
      @Nullable String note) {
    outcomes.add(new Outcome(warehouse.name(), check, location, fault, needs, note));
  }
}

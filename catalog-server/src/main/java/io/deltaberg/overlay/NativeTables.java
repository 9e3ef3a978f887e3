package io.deltaberg.overlay;

import io.deltaberg.delta.commits.LogFolder;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** The overlay's tables. Each keeps the folder that it was created or registered in. */
public final class NativeTables {
  /** Other writers wait for a transaction, which stores a file for each table. */
  private static final int MAX_TRANSACTION_TABLES = 100;

  private final Overlay overlay;

  NativeTables(Overlay overlay) {
    this.overlay = overlay;
  }

  public boolean exists(TableIdentifier name) {
    return overlay.read(session -> session.tableExists(name));
  }

  /** The tables in a namespace; none if the overlay does not know it. */
  public List<TableIdentifier> list(Namespace namespace) {
    return overlay.read(
        session -> session.isNative(namespace) ? session.listTables(namespace) : List.of());
  }

  /** The reply's location is always a spelling of the folder that the table was given. */
  public Optional<LoadTableResponse> load(TableIdentifier name, SnapshotMode snapshots) {
    return overlay.read(
        session -> {
          if (!session.tableExists(name)) {
            return Optional.empty();
          }
          session.openTable(name);
          return Optional.of(CatalogHandlers.loadTable(session, name, snapshots));
        });
  }

  public LoadTableResponse create(Namespace namespace, CreateTableRequest request) {
    TableIdentifier name = TableIdentifier.of(namespace, request.name());
    return overlay.write(
        session -> {
          session.checkFreeForTable(name);
          String folder = session.placement().choose(name, request.location());
          StoredMetadata.checkProperties(folder, request.properties());
          CreateTableRequest placed = Updates.apply(() -> Updates.at(folder, request));
          if (request.stageCreate()) {
            session.claims().put(folder, name, FolderClaims.State.STAGED);
            return Updates.apply(
                () -> CatalogHandlers.stageTableCreate(session, namespace, placed));
          }
          session.occupy(folder, name);
          return Updates.apply(() -> CatalogHandlers.createTable(session, namespace, placed));
        });
  }

  /**
   * Adds a table whose files are already in the overlay's folder.
   *
   * @param mayWrite the caller's grants, which decide whether it may revive a dropped table
   */
  public LoadTableResponse register(
      Namespace namespace, RegisterTableRequest request, Predicate<TableIdentifier> mayWrite) {
    TableIdentifier name = TableIdentifier.of(namespace, request.name());
    return overlay.write(
        session -> {
          if (request.overwrite() && session.tableExists(name)) {
            drop(session, name);
          }
          session.checkFreeForTable(name);
          String file = session.placement().registrable(request.metadataLocation(), mayWrite);
          session.io().confineTo(List.of(file));
          TableMetadata metadata = session.parse(file, TableMetadataParser::read);
          String folder = session.placement().adopt(file, metadata.location(), mayWrite);
          StoredMetadata.checkProperties(folder, metadata.properties());
          session.occupy(folder, name);
          session.registerTable(name, file);
          return CatalogHandlers.loadTable(session, name, SnapshotMode.ALL);
        });
  }

  public LoadTableResponse commit(TableIdentifier name, UpdateTableRequest request) {
    return overlay.write(session -> commit(session, name, request));
  }

  /** Commits to several tables, each named in its request: to all of them, or to none. */
  public void commitAll(List<UpdateTableRequest> requests) {
    if (requests.size() > MAX_TRANSACTION_TABLES) {
      throw new IllegalArgumentException(
          "A transaction may change at most %d tables".formatted(MAX_TRANSACTION_TABLES));
    }
    overlay.change(
        session -> requests.forEach(request -> commit(session, request.identifier(), request)));
  }

  private static LoadTableResponse commit(
      TransactionalJdbcCatalog session, TableIdentifier name, UpdateTableRequest request) {
    boolean creates =
        request.requirements().stream()
            .anyMatch(UpdateRequirement.AssertTableDoesNotExist.class::isInstance);
    String folder;
    if (creates) {
      if (session.tableExists(name)) {
        throw new CommitFailedException("Requirement failed: table already exists");
      }
      session.checkFreeForTable(name);
      folder =
          Updates.location(request)
              .map(location -> session.placement().staged(name, location))
              .orElseGet(() -> session.placement().choose(name, null));
      session.occupy(folder, name);
    } else {
      session.openTable(name);
      folder = session.folderOf(name);
      // A replace names a location in passing, and keeps the old one. A bare move is refused.
      if (request.updates().stream().allMatch(MetadataUpdate.SetLocation.class::isInstance)) {
        Updates.location(request)
            .filter(to -> !OverlayFolder.within(folder, to).equals(Optional.of(folder)))
            .ifPresent(
                to -> {
                  throw new IllegalArgumentException(
                      "Cannot move %s: a native table keeps its location. Copy it to a new table"
                          .formatted(name));
                });
      }
    }
    LoadTableResponse response =
        Updates.apply(
            () -> CatalogHandlers.updateTable(session, name, Updates.at(folder, request)));
    StoredMetadata.checkProperties(folder, response.tableMetadata().properties());
    return response;
  }

  public void rename(TableIdentifier from, TableIdentifier to) {
    overlay.change(
        session -> {
          if (!session.tableExists(from)) {
            throw TransactionalJdbcCatalog.noTable(from);
          }
          session.checkUsable(to);
          session.renameTable(from, to);
          session.claims().rename(from, to);
        });
  }

  /** Drops a table and leaves its files, so that it can be registered again. */
  public void drop(TableIdentifier name) {
    overlay.change(session -> drop(session, name));
  }

  /**
   * Drops a table and deletes its folder's files. It follows no manifest, since a manifest can name
   * any file at all, a Delta table's included.
   */
  public void purge(TableIdentifier name) {
    overlay.change(
        session -> {
          if (!session.openTable(name).propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
            throw cannotPurge(name, "gc.enabled is false, so other tables may use its files");
          }
          List<String> files = overlay.folder().filesIn(session.folderOf(name));
          if (files.stream().anyMatch(LogFolder::holds)) {
            throw cannotPurge(name, "its folder holds a Delta table");
          }
          files.forEach(session.io()::deleteFile);
          drop(session, name);
        });
  }

  private static IllegalArgumentException cannotPurge(TableIdentifier name, String cause) {
    return new IllegalArgumentException(
        "Cannot purge %s: %s. Drop it without purging".formatted(name, cause));
  }

  private static void drop(TransactionalJdbcCatalog session, TableIdentifier name) {
    if (!session.tableExists(name)) {
      throw TransactionalJdbcCatalog.noTable(name);
    }
    CatalogHandlers.dropTable(session, name);
    session.claims().drop(name);
  }
}

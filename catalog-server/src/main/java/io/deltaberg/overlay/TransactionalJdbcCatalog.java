package io.deltaberg.overlay;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.apache.iceberg.view.ViewOperations;

/**
 * Iceberg's JDBC catalog for the span of one request: bound to its transaction and its files, and
 * aware of the names that Delta holds.
 */
final class TransactionalJdbcCatalog extends JdbcCatalog {
  private final Sql sql;
  private final DeltaNames delta;
  private final ConfinedFileIO io;
  private final FolderClaims claims;
  private final Placement placement;

  TransactionalJdbcCatalog(
      String warehouse, OverlayFolder folder, DeltaNames delta, Sql sql, ConfinedFileIO io) {
    super(properties -> io, properties -> sql.asPool(), false);
    this.sql = sql;
    this.delta = delta;
    this.io = io;
    this.claims = new FolderClaims(sql, warehouse);
    this.placement = new Placement(warehouse, folder, claims);
    initialize(warehouse, settings(folder.root()));
  }

  static void createTables(Sql sql) {
    new JdbcCatalog(properties -> new InMemoryFileIO(), properties -> sql.asPool(), true)
        .initialize("setup", settings("none"));
  }

  private static Map<String, String> settings(String root) {
    return Map.of(
        CatalogProperties.URI,
        "",
        CatalogProperties.WAREHOUSE_LOCATION,
        root,
        "jdbc.schema-version",
        "V1");
  }

  ConfinedFileIO io() {
    return io;
  }

  FolderClaims claims() {
    return claims;
  }

  Placement placement() {
    return placement;
  }

  @Override
  public boolean namespaceExists(Namespace namespace) {
    return isNative(namespace) || (!namespace.isEmpty() && delta.namespaces().test(namespace));
  }

  boolean isNative(Namespace namespace) {
    return JdbcNames.fits(namespace) && super.namespaceExists(namespace);
  }

  /** Iceberg reads back what it has written, and would retry an invalid file for a minute. */
  @Override
  protected TableOperations newTableOps(TableIdentifier name) {
    io.checkWritesWith(file -> parse(file, TableMetadataParser::read));
    return super.newTableOps(name);
  }

  @Override
  protected ViewOperations newViewOps(TableIdentifier name) {
    io.checkWritesWith(file -> parse(file, ViewMetadataParser::read));
    return super.newViewOps(name);
  }

  /** Asks the database alone, so that a damaged table can still be renamed and dropped. */
  @Override
  public boolean tableExists(TableIdentifier name) {
    return metadataLocation(name, "TABLE").isPresent();
  }

  @Override
  public boolean viewExists(TableIdentifier name) {
    return metadataLocation(name, "VIEW").isPresent();
  }

  /** Clients load metadata tables, such as {@code t.snapshots}, by themselves. */
  @Override
  protected boolean isValidMetadataIdentifier(TableIdentifier name) {
    return false;
  }

  private Optional<String> metadataLocation(TableIdentifier name, String type) {
    if (!JdbcNames.fits(name)) {
      return Optional.empty();
    }
    return sql
        .query(
            row -> row.getString(1),
            "SELECT metadata_location FROM iceberg_tables WHERE catalog_name = ?"
                + " AND table_namespace = ? AND table_name = ? AND iceberg_type = ?",
            name(),
            JdbcNames.stored(name.namespace()),
            name.name(),
            type)
        .stream()
        .findFirst();
  }

  /** Throws unless the overlay can hold this name, whether or not it does so now. */
  void checkUsable(TableIdentifier name) {
    if (!JdbcNames.fits(name)) {
      throw JdbcNames.unfit(name);
    }
    if (!namespaceExists(name.namespace()) && !delta.secondSpellings().test(name.namespace())) {
      throw new NoSuchNamespaceException("Namespace does not exist: %s", name.namespace());
    }
    checkNotDelta(name);
  }

  void checkNotDelta(TableIdentifier name) {
    if (delta.tables().test(name)) {
      throw new AlreadyExistsException("Table already exists: %s (it is a Delta table)", name);
    }
  }

  void checkFreeForTable(TableIdentifier name) {
    checkUsable(name);
    if (viewExists(name)) {
      throw new AlreadyExistsException("View with same name already exists: %s", name);
    }
    if (tableExists(name)) {
      throw new AlreadyExistsException("Table already exists: %s", name);
    }
  }

  void checkFreeForView(TableIdentifier name) {
    checkUsable(name);
    if (tableExists(name)) {
      throw new AlreadyExistsException("Table with same name already exists: %s", name);
    }
    if (viewExists(name)) {
      throw new AlreadyExistsException("View already exists: %s", name);
    }
  }

  static NoSuchTableException noTable(TableIdentifier name) {
    return new NoSuchTableException("Table does not exist: %s", name);
  }

  static NoSuchViewException noView(TableIdentifier name) {
    return new NoSuchViewException("View does not exist: %s", name);
  }

  /** The folder of a table or view that exists. */
  String folderOf(TableIdentifier name) {
    return claims
        .folderOf(name)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Cannot serve %s: another program added it to the database. Drop and register it"
                        .formatted(name)));
  }

  /**
   * Confines the session to a table's folder and reads its metadata. Call this before Iceberg does
   * the same, because Iceberg retries an unreadable file for more than a minute.
   */
  TableMetadata openTable(TableIdentifier name) {
    String location = metadataLocation(name, "TABLE").orElseThrow(() -> noTable(name));
    String folder = folderOf(name);
    io.confineTo(List.of(folder));
    TableMetadata metadata = parse(location, TableMetadataParser::read);
    checkStored(name, folder, metadata.location(), metadata.properties());
    return metadata;
  }

  /** As {@link #openTable}, for a view. */
  ViewMetadata openView(TableIdentifier name) {
    String location = metadataLocation(name, "VIEW").orElseThrow(() -> noView(name));
    String folder = folderOf(name);
    io.confineTo(List.of(folder));
    ViewMetadata metadata = parse(location, ViewMetadataParser::read);
    checkStored(name, folder, metadata.location(), metadata.properties());
    return metadata;
  }

  private static void checkStored(
      TableIdentifier name, String folder, String location, Map<String, String> properties) {
    try {
      StoredMetadata.check(folder, location, properties);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Cannot serve %s: its metadata file was edited. %s. Restore the file, or drop %s"
              .formatted(name, e.getMessage(), name),
          e);
    }
  }

  /** Reads a metadata file. The error does not quote the file, which could be any file. */
  <T> T parse(String location, Function<InputFile, T> parser) {
    InputFile file = io.newInputFile(location);
    try {
      return parser.apply(file);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "%s is not a valid Iceberg metadata file of this kind".formatted(location), e);
    }
  }

  /** Gives a folder to a name, and confines the session to it. */
  void occupy(String folder, TableIdentifier name) {
    claims.put(folder, name, FolderClaims.State.LIVE);
    io.confineTo(List.of(folder));
  }
}

package io.deltaberg.delta.protocol;

import io.deltaberg.table.UnservableException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Which Delta protocols can be served. Features that bind only writers never matter. */
public final class Features {
  private static final int MAX_READER_VERSION = 3;

  /** A type that one of these allows may still be refused, by the name of its column. */
  private static final Set<String> KNOWN =
      Set.of(
          "columnMapping",
          "deletionVectors",
          "timestampNtz",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "geospatial",
          "typeWidening",
          "typeWidening-preview",
          "variantType",
          "variantType-preview",
          "variantShredding",
          "variantShredding-preview");

  private static final Set<String> CATALOG_MANAGED =
      Set.of("catalogManaged", "catalogOwned-preview");

  private static final String COORDINATED = "coordinatedCommits-preview";

  private static final String UPGRADE = "Upgrade deltaberg, or read this table with a Delta client";

  private Features() {}

  /** Refuses a protocol whose log or files this release may not understand. */
  public static void checkKnown(DeltaProtocol protocol) {
    if (protocol.readerVersion() > MAX_READER_VERSION) {
      throw new UnservableException(
          "it needs Delta reader version %d, and deltaberg knows up to %d"
              .formatted(protocol.readerVersion(), MAX_READER_VERSION),
          UPGRADE);
    }
    for (String feature : protocol.readerFeatures()) {
      if (!KNOWN.contains(feature)
          && !CATALOG_MANAGED.contains(feature)
          && !feature.equals(COORDINATED)) {
        throw new UnservableException(
            "it needs Delta reader feature '%s', which deltaberg does not know".formatted(feature),
            UPGRADE);
      }
    }
  }

  public static void check(TableDefinition definition) {
    DeltaProtocol protocol = definition.protocol();
    checkKnown(protocol);
    // With coordinated commits, a writer feature, the newest commits may be missing from the log.
    boolean coordinated =
        definition
            .metadata()
            .properties()
            .containsKey("delta.coordinatedCommits.commitCoordinator-preview");
    if (coordinated || protocol.readerFeatures().contains(COORDINATED)) {
      throw new UnservableException(
          "it uses coordinated commits, so only its coordinator knows its latest commit",
          "Drop the coordinatedCommits-preview feature, or read this table with a Delta client");
    }
    String mode = definition.metadata().columnMappingMode();
    if (!Set.of("none", "name", "id").contains(mode)) {
      throw new UnservableException(
          "it has the column mapping mode '%s', which deltaberg does not know".formatted(mode),
          UPGRADE);
    }
  }

  /**
   * Refuses a catalog-managed table unless its commits came from the catalog that manages it.
   *
   * @param latest the definition of the version that is to be served as the current one
   * @param catalogTableId the table's id in the catalog that gave the commits, if one did
   */
  public static void checkCatalog(TableDefinition latest, Optional<String> catalogTableId) {
    if (latest.protocol().readerFeatures().stream().noneMatch(CATALOG_MANAGED::contains)) {
      // A catalog that has yet to ratify a commit of an upgraded table may give 0 as its version.
      if (catalogTableId.isPresent()) {
        throw new UnservableException(
            "its catalog claims to manage it, but gives a latest version that is not catalog-managed, so later commits may exist",
            "Commit to the table through the catalog, or finish adding or dropping the catalogManaged feature");
      }
      return;
    }
    if (catalogTableId.isEmpty()) {
      throw new UnservableException(
          "it is catalog-managed, so only its own catalog knows its latest commit",
          "Serve it from a warehouse whose catalog is that Unity Catalog, or drop the catalogManaged"
              + " feature");
    }
    if (!latest.metadata().catalogTableId().equals(catalogTableId)) {
      throw new UnservableException(
          "its log does not name the catalog's table %s in io.unitycatalog.tableId"
              .formatted(catalogTableId.get()),
          "Serve it through the catalog that manages it");
    }
    if (!latest.metadata().usesInCommitTimestamps()) {
      throw UnservableException.brokenLog("it is catalog-managed without in-commit timestamps");
    }
  }

  /**
   * For people: the features that the protocol lists, and column mapping if it is on. A protocol
   * that moves on from its numbered versions lists all that those implied, so such features count
   * only if the table uses them.
   */
  public static List<String> names(TableDefinition definition) {
    Set<String> names = new TreeSet<>(definition.protocol().readerFeatures());
    names.addAll(definition.protocol().writerFeatures());
    DeltaMetadata table = definition.metadata();
    Map<String, Boolean> inUse =
        Map.of(
            "appendOnly", Boolean.parseBoolean(table.properties().get("delta.appendOnly")),
            "changeDataFeed",
                Boolean.parseBoolean(table.properties().get("delta.enableChangeDataFeed")),
            "checkConstraints",
                table.properties().keySet().stream()
                    .anyMatch(key -> key.startsWith("delta.constraints.")),
            "invariants", table.schemaString().contains("\"delta.invariants\""),
            "generatedColumns", table.schemaString().contains("\"delta.generationExpression\""),
            "identityColumns", table.schemaString().contains("\"delta.identity."));
    names.removeIf(name -> !inUse.getOrDefault(name, true));
    if (!table.columnMappingMode().equals("none")) {
      names.add("columnMapping");
    }
    return List.copyOf(names);
  }
}

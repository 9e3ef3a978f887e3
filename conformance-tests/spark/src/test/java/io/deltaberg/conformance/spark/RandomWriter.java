package io.deltaberg.conformance.spark;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.DeltaCommandUnsupportedWithDeletionVectorsException;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** Drives Delta's own writer through operations whose details a seed decides. */
final class RandomWriter {
  enum Operation {
    APPEND,
    OVERWRITE,
    UPDATE,
    UPDATE_WITH_VECTORS,
    DELETE,
    DELETE_WITH_VECTORS,
    MERGE,
    MERGE_WITH_VECTORS,
    OPTIMIZE,
    RESTORE,
    VACUUM,
    CLEAN_LOG,
    ADD_COLUMN,
    RENAME_COLUMN,
    DROP_COLUMN,
    MAP_COLUMNS,
    UPGRADE_PROTOCOL,
    REPARTITION,
    REPLACE,
    RECREATE,
    COPY_FOLDER,
    MOVE_FOLDER
  }

  /** What an operation may do to the table as Iceberg. */
  enum Effect {
    KEEPS_HISTORY,
    MAY_END_HISTORY,
    NEW_TABLE
  }

  private static final String MAPPING = "delta.columnMapping.mode";
  private static final String VECTORS = "delta.enableDeletionVectors";
  private static final List<String> FEATURES =
      List.of(
          "'delta.enableRowTracking' = true",
          "'delta.checkpointPolicy' = 'v2'",
          "'delta.enableInCommitTimestamps' = true",
          "'delta.enableChangeDataFeed' = true",
          "'delta.enableTypeWidening' = true");

  /** So few that a dropped or renamed column's name soon returns on another. */
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "f");

  private static final List<String> PARTITION_TYPES = List.of("INT", "STRING", "DATE");
  private static final List<String> FLAT_TYPES =
      List.of(
          "INT",
          "STRING",
          "DATE",
          "DOUBLE",
          "TIMESTAMP",
          "DECIMAL(12, 2)",
          "STRUCT<x: BIGINT, y: STRING>");

  private final Random random;
  private final boolean mappedCollections;
  private DeltaFolder table;
  private long nextId;

  /** The oldest version that Delta can still restore. */
  private long restorable;

  /** The last version at which the schema was replaced. */
  private long replaced;

  /**
   * @param mappedCollections whether the table is column-mapped from the start, and has arrays,
   *     maps and deletion vectors
   */
  RandomWriter(DeltaFolder table, Random random, boolean mappedCollections) {
    this.table = table;
    this.random = random;
    this.mappedCollections = mappedCollections;
    create("CREATE");
  }

  DeltaFolder table() {
    return table;
  }

  Effect apply(Operation operation) throws IOException {
    return switch (operation) {
      case APPEND -> run("INSERT INTO $t " + newRows(schema()));
      case OVERWRITE -> run("INSERT OVERWRITE $t " + newRows(schema()));
      case UPDATE -> change(update(), "false");
      case UPDATE_WITH_VECTORS -> change(update(), "true");
      case DELETE -> change("DELETE FROM $t WHERE " + someRows(), "false");
      case DELETE_WITH_VECTORS -> change("DELETE FROM $t WHERE " + someRows(), "true");
      case MERGE -> change(merge(), "false");
      case MERGE_WITH_VECTORS -> change(merge(), "true");
      case OPTIMIZE -> run("OPTIMIZE $t");
      case RESTORE -> restore();
      case VACUUM -> vacuum();
      case CLEAN_LOG -> cleanLog();
      case ADD_COLUMN -> addColumn();
      case RENAME_COLUMN -> renameColumn();
      case DROP_COLUMN -> dropColumn();
      case MAP_COLUMNS -> mapColumns();
      case UPGRADE_PROTOCOL -> upgradeProtocol();
      case REPARTITION -> repartition();
      case REPLACE -> create("CREATE OR REPLACE");
      case RECREATE -> recreate();
      case COPY_FOLDER -> relocate(table.copyTo(table.name() + "c"));
      case MOVE_FOLDER ->
          relocate(
              new DeltaFolder(
                  Files.move(table.path(), table.path().resolveSibling(table.name() + "m"))));
    };
  }

  private Effect create(String verb) {
    String columns =
        "id BIGINT, a %s, b %s, c %s"
            .formatted(pick(PARTITION_TYPES), pick(FLAT_TYPES), pick(FLAT_TYPES));
    String properties = "'delta.checkpointInterval' = 7";
    if (mappedCollections) {
      columns += ", list ARRAY<INT>, pairs MAP<STRING, ARRAY<STRING>>";
      properties += ", '%s' = 'name', '%s' = true".formatted(MAPPING, VECTORS);
    }
    table.run(
        "%s TABLE $t USING delta %s TBLPROPERTIES (%s) AS %s"
            .formatted(
                verb,
                pick(List.of("", "PARTITIONED BY (a)")),
                properties,
                newRows(StructType.fromDDL(columns))));
    replaced = table.version();
    restorable = replaced;
    return Effect.MAY_END_HISTORY;
  }

  private Effect recreate() throws IOException {
    // Our folder may outlive a table, but CREATE TABLE wants an empty one. The new table is made
    // out of sight, or a server's recheck could publish it before our folder is back.
    DeltaFolder served = table;
    Path hidden = Files.createTempDirectory(served.path().getParent(), "_recreated");
    table = new DeltaFolder(hidden.resolve("new"));
    create("CREATE");
    Path ours = new DeltaFolder(Files.move(served.path(), hidden.resolve("old"))).ourFolder();
    if (random.nextBoolean() && Files.exists(ours)) {
      Files.move(ours, table.ourFolder());
    }
    Files.move(table.path(), served.path());
    table = served;
    table.forget();
    return Effect.NEW_TABLE;
  }

  private Effect relocate(DeltaFolder target) {
    table = target;
    return Effect.NEW_TABLE;
  }

  private Effect change(String statement, String vectors) {
    if (!property(VECTORS, "false").equals(vectors)) {
      setProperty("'%s' = %s".formatted(VECTORS, vectors));
    }
    return run(statement);
  }

  private String update() {
    String column = pick(otherColumns().toList());
    return "UPDATE $t SET %s = %s WHERE %s"
        .formatted(column, value(schema().apply(column).dataType()), someRows());
  }

  private String merge() {
    nextId = Math.max(0, nextId - 6);
    return """
        MERGE INTO $t AS target USING (%s) AS source ON target.id = source.id
        WHEN MATCHED AND target.id %% 3 = 0 THEN DELETE
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
        .formatted(newRows(schema()));
  }

  private Effect restore() {
    long version = random.nextLong(restorable, Math.max(restorable + 1, table.version()));
    try {
      table.run("RESTORE TABLE $t TO VERSION AS OF " + version);
    } catch (DeltaCommandUnsupportedWithDeletionVectorsException refused) {
      // Delta will not bring deletion vectors back while they are switched off, and commits
      // nothing.
      return Effect.KEEPS_HISTORY;
    }
    return version < replaced ? replacedNow() : Effect.KEEPS_HISTORY;
  }

  private Effect vacuum() {
    restorable = table.version();
    table.run("VACUUM $t RETAIN 0 HOURS");
    return Effect.MAY_END_HISTORY;
  }

  /** What Delta does once commits pass their retention. */
  private Effect cleanLog() throws IOException {
    restorable = table.version();
    table.checkpoint();
    for (Path file : Lake.files(table.logFolder())) {
      String name = file.getFileName().toString();
      if (file.getParent().equals(table.logFolder())
          && name.matches("\\d{20}\\..*")
          && Long.parseLong(name.substring(0, 20)) < restorable) {
        Files.delete(file);
      }
    }
    table.forget();
    return Effect.MAY_END_HISTORY;
  }

  private Effect addColumn() {
    return unusedNames().isEmpty()
        ? dropColumn()
        : run(
            "ALTER TABLE $t ADD COLUMN %s %s %s"
                .formatted(
                    pick(unusedNames()), pick(FLAT_TYPES), pick(List.of("", "FIRST", "AFTER id"))));
  }

  private Effect renameColumn() {
    if (unusedNames().isEmpty()) {
      return dropColumn();
    }
    Effect effect = mapColumns();
    table.run(
        "ALTER TABLE $t RENAME COLUMN %s TO %s"
            .formatted(pick(otherColumns().toList()), pick(unusedNames())));
    return effect;
  }

  private Effect dropColumn() {
    List<String> partitions =
        CollectionConverters.asJava(table.snapshot().metadata().partitionColumns());
    List<String> candidates = otherColumns().filter(name -> !partitions.contains(name)).toList();
    if (candidates.size() < 2) {
      return addColumn();
    }
    Effect effect = mapColumns();
    table.run("ALTER TABLE $t DROP COLUMN " + pick(candidates));
    return effect;
  }

  /** Delta numbers the columns afresh, so their ids may change. */
  private Effect mapColumns() {
    if (property(MAPPING, "none").equals("name")) {
      return Effect.KEEPS_HISTORY;
    }
    setProperty("'%s' = 'name'".formatted(MAPPING));
    restorable = table.version();
    return Effect.MAY_END_HISTORY;
  }

  private Effect upgradeProtocol() {
    return setProperty(pick(FEATURES));
  }

  private Effect repartition() {
    StructType schema = schema();
    String[] columns =
        otherColumns()
            .filter(name -> PARTITION_TYPES.contains(schema.apply(name).dataType().sql()))
            .filter(name -> random.nextBoolean())
            .limit(2)
            .toArray(String[]::new);
    Spark.sql(newRows(schema))
        .write()
        .format("delta")
        .mode("overwrite")
        .option("overwriteSchema", true)
        .partitionBy(columns)
        .save(table.path().toString());
    return replacedNow();
  }

  private Effect replacedNow() {
    replaced = table.version();
    return Effect.MAY_END_HISTORY;
  }

  /** A query for twelve rows in two files. */
  private String newRows(StructType schema) {
    nextId += 12;
    String columns =
        Arrays.stream(schema.fields())
            .map(
                field ->
                    field.name().equals("id")
                        ? "id"
                        : value(field.dataType()) + " AS " + field.name())
            .collect(joining(", "));
    return "SELECT %s FROM range(%d, %d, 1, 2)".formatted(columns, nextId - 12, nextId);
  }

  /** An expression of {@code id} that gives a few distinct values, zero and null among them. */
  private String value(DataType type) {
    String number =
        "(pmod(hash(id, %d), 2) * %d)".formatted(random.nextInt(1000), random.nextInt(-3, 4));
    String value;
    if (type instanceof StructType struct) {
      value =
          Arrays.stream(struct.fields())
              .map(field -> value(field.dataType()))
              .collect(joining(", ", "struct(", ")"));
    } else if (type instanceof ArrayType array) {
      value = "array(%s, %s)".formatted(value(array.elementType()), value(array.elementType()));
    } else if (type instanceof MapType map) {
      value = "map('k', %s)".formatted(value(map.valueType()));
    } else {
      value =
          switch (type.typeName()) {
            case "date" -> "date_from_unix_date(" + number + ")";
            case "timestamp" -> "timestamp_micros(" + number + " * 1000999L)";
            case "string" -> "'s %' || " + number;
            default -> number + " * 1.1";
          };
    }
    return "CAST(if(pmod(hash(id, %d), 5) = 0, NULL, %s) AS %s)"
        .formatted(random.nextInt(1000), value, type.sql());
  }

  private String someRows() {
    return "id %% %d = %d".formatted(random.nextInt(2, 6), random.nextInt(2));
  }

  private StructType schema() {
    return table.snapshot().schema();
  }

  private Stream<String> otherColumns() {
    return Stream.of(schema().fieldNames()).filter(name -> !name.equals("id"));
  }

  private List<String> unusedNames() {
    List<String> used = otherColumns().toList();
    return NAMES.stream().filter(name -> !used.contains(name)).toList();
  }

  private String property(String key, String otherwise) {
    return CollectionConverters.asJava(table.snapshot().metadata().configuration())
        .getOrDefault(key, otherwise);
  }

  private Effect setProperty(String assignment) {
    return run("ALTER TABLE $t SET TBLPROPERTIES (" + assignment + ")");
  }

  private Effect run(String statement) {
    table.run(statement);
    return Effect.KEEPS_HISTORY;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

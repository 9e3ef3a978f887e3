package io.deltaberg.conformance.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaCommandUnsupportedWithDeletionVectorsException;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.StructField;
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
    SET_DEFAULT,
    RECOMPUTE_STATISTICS,
    CLONE_BACK,
    REPARTITION,
    REPLACE,
    RECREATE,
    CONVERT,
    CLONE,
    COPY_FOLDER,
    MOVE_FOLDER
  }

  /** What an operation may do to the table as Iceberg. */
  enum Effect {
    KEEPS_HISTORY,
    MAY_END_HISTORY,
    /** The same log in another folder. */
    NEW_TABLE,
    /** A new table that starts again from version 0. */
    NEW_LOG
  }

  private static final String MAPPING = "delta.columnMapping.mode";
  private static final String VECTORS = "delta.enableDeletionVectors";
  private static final String DEFAULTS = "'delta.feature.allowColumnDefaults' = 'supported'";
  private static final List<String> FEATURES =
      List.of(
          "'delta.enableRowTracking' = true",
          "'delta.checkpointPolicy' = 'v2'",
          "'delta.enableInCommitTimestamps' = true",
          "'delta.enableChangeDataFeed' = true",
          "'delta.enableTypeWidening' = true");

  /** So few that a dropped or renamed column's name soon returns on another. */
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "f");

  private static final List<String> PARTITION_TYPES = List.of("INT", "STRING", "DATE", "TIMESTAMP");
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
  private final boolean mayNeedCopies;
  private final RandomRows rows;
  private final SparkSession session = Spark.session().newSession();
  private DeltaFolder table;

  /** The oldest version that Delta can still restore. */
  private long restorable;

  /** The last version at which the schema was replaced. */
  private long replaced;

  /**
   * @param mayNeedCopies whether to write files that are served only as repaired copies, such as
   *     those with column-mapped lists, millisecond timestamps or the legacy calendar
   */
  RandomWriter(DeltaFolder table, Random random, boolean mayNeedCopies) {
    this.table = table;
    this.random = random;
    this.mayNeedCopies = mayNeedCopies;
    this.rows = new RandomRows(random, mayNeedCopies);
    create("CREATE");
  }

  DeltaFolder table() {
    return table;
  }

  Effect apply(Operation operation) throws IOException {
    WriterSettings.shuffle(session, random, mayNeedCopies);
    return switch (operation) {
      case APPEND -> run("INSERT INTO $t " + rows.next(schema()));
      case OVERWRITE -> run("INSERT OVERWRITE $t " + rows.next(schema()));
      case UPDATE -> change(update(), "false");
      case UPDATE_WITH_VECTORS -> change(update(), "true");
      case DELETE -> change("DELETE FROM $t WHERE " + rows.condition(), "false");
      case DELETE_WITH_VECTORS -> change("DELETE FROM $t WHERE " + rows.condition(), "true");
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
      case SET_DEFAULT -> setDefault();
      case RECOMPUTE_STATISTICS -> recomputeStatistics();
      case CLONE_BACK -> cloneBack();
      case REPARTITION -> repartition();
      case REPLACE -> create("CREATE OR REPLACE");
      case RECREATE -> recreate(() -> create("CREATE"));
      case CONVERT -> recreate(this::convert);
      // No file outside a table is ever copied, so such a clone could only be refused.
      case CLONE -> mayNeedCopies ? cloneBack() : cloneBeside();
      case COPY_FOLDER -> relocate(table.copyTo(table.name() + "c"));
      case MOVE_FOLDER ->
          relocate(
              new DeltaFolder(
                  Files.move(table.path(), table.path().resolveSibling(table.name() + "m"))));
    };
  }

  private Effect create(String verb) {
    String properties =
        "'delta.checkpointInterval' = 7, 'delta.checkpoint.writeStatsAsJson' = "
            + random.nextBoolean();
    if (mayNeedCopies) {
      properties += ", '%s' = 'name', '%s' = true".formatted(MAPPING, VECTORS);
    }
    run(
        "%s TABLE $t USING delta %s TBLPROPERTIES (%s) AS %s"
            .formatted(
                verb,
                pick(List.of("", "PARTITIONED BY (a)")),
                properties,
                rows.next(StructType.fromDDL(newColumns()))));
    replaced = table.version();
    restorable = replaced;
    return Effect.MAY_END_HISTORY;
  }

  private String newColumns() {
    return "id BIGINT, a %s, b %s, c %s"
            .formatted(pick(PARTITION_TYPES), pick(FLAT_TYPES), pick(FLAT_TYPES))
        + (mayNeedCopies ? ", list ARRAY<INT>, pairs MAP<STRING, ARRAY<STRING>>" : "");
  }

  /** Makes a Parquet table into a Delta one. Its files may lack a column that has a default. */
  private void convert() {
    String name = "parquet_" + UUID.randomUUID().toString().replace("-", "");
    run(
        "CREATE TABLE %s USING parquet LOCATION '%s' AS %s"
            .formatted(name, table.path(), rows.next(StructType.fromDDL(newColumns()))));
    if (mayNeedCopies) {
      run("ALTER TABLE " + name + " ADD COLUMN d INT DEFAULT 42");
    }
    run("CONVERT TO DELTA " + name + pick(List.of("", " NO STATISTICS")));
    run("DROP TABLE " + name);
    table.forget();
    setProperty(DEFAULTS);
  }

  private Effect cloneBeside() {
    Path clone = table.path().resolveSibling(table.name() + "s");
    cloneTo(clone);
    table = new DeltaFolder(clone);
    return newLog();
  }

  private void cloneTo(Path target) {
    String statement = "CREATE TABLE delta.`" + target + "` SHALLOW CLONE $t";
    try {
      run(statement);
    } catch (DeltaCommandUnsupportedWithDeletionVectorsException refused) {
      // Delta will not clone deletion vectors while they are switched off.
      change(statement, "true");
    }
  }

  /** Replaces the table with a clone of its clone, which names its own files by absolute paths. */
  private Effect cloneBack() throws IOException {
    Path backup = Files.createTempDirectory(table.path().getParent(), "_backup");
    cloneTo(backup);
    run("DELETE FROM $t");
    run("CREATE OR REPLACE TABLE $t SHALLOW CLONE delta.`" + backup + "`");
    return replacedNow();
  }

  private Effect setDefault() {
    StructType schema = schema();
    StructField column =
        pick(
            Stream.of(schema.fields())
                .filter(field -> field.dataType() instanceof AtomicType)
                .toList());
    setProperty(DEFAULTS);
    run(
        "ALTER TABLE $t ALTER COLUMN %s SET DEFAULT CAST('2000' AS %s)"
            .formatted(column.name(), column.dataType().sql()));
    return run("INSERT INTO $t (id) VALUES (DEFAULT)");
  }

  private Effect recomputeStatistics() {
    setProperty("'delta.dataSkippingNumIndexedCols' = " + pick(List.of(1, 3, 32)));
    try {
      table.recomputeStatistics(session);
    } catch (DeltaCommandUnsupportedWithDeletionVectorsException refused) {
      // Delta cannot do this once a table has deletion vectors, and commits nothing.
    }
    return Effect.KEEPS_HISTORY;
  }

  private Effect newLog() {
    replaced = table.version();
    restorable = replaced;
    return Effect.NEW_LOG;
  }

  private Effect recreate(Runnable creation) throws IOException {
    // Our folder may outlive a table, but CREATE TABLE wants an empty one.
    DeltaFolder served = table;
    Path hidden = Files.createTempDirectory(served.path().getParent(), "_recreated");
    table = new DeltaFolder(hidden.resolve("new"));
    creation.run();
    Path ours = new DeltaFolder(Files.move(served.path(), hidden.resolve("old"))).ourFolder();
    if (random.nextBoolean() && Files.exists(ours)) {
      Files.move(ours, table.ourFolder());
    }
    Files.move(table.path(), served.path());
    table = served;
    table.forget();
    return newLog();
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
        .formatted(column, rows.value(schema().apply(column).dataType()), rows.condition());
  }

  private String merge() {
    return """
        MERGE INTO $t AS target USING (%s) AS source ON target.id = source.id
        WHEN MATCHED AND target.id %% 3 = 0 THEN DELETE
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
        .formatted(rows.overlapping(schema()));
  }

  private Effect restore() {
    long version = random.nextLong(restorable, Math.max(restorable + 1, table.version()));
    try {
      run("RESTORE TABLE $t TO VERSION AS OF " + version);
    } catch (DeltaCommandUnsupportedWithDeletionVectorsException refused) {
      // Delta will not bring deletion vectors back while they are switched off, and commits
      // nothing.
      return Effect.KEEPS_HISTORY;
    }
    return version < replaced ? replacedNow() : Effect.KEEPS_HISTORY;
  }

  private Effect vacuum() {
    restorable = table.version();
    run("VACUUM $t RETAIN 0 HOURS");
    return Effect.MAY_END_HISTORY;
  }

  /** What Delta does once commits pass their retention. */
  private Effect cleanLog() throws IOException {
    restorable = table.version();
    table.checkpoint(session);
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
    run(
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
    run("ALTER TABLE $t DROP COLUMN " + pick(candidates));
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
    String feature = pick(FEATURES);
    // Delta cannot number the rows of a file that has no statistics.
    boolean impossible =
        feature.contains("RowTracking")
            && !table.snapshot().allFiles().where("stats IS NULL").isEmpty();
    return impossible ? Effect.KEEPS_HISTORY : setProperty(feature);
  }

  private Effect repartition() {
    StructType schema = schema();
    String[] columns =
        otherColumns()
            .filter(name -> PARTITION_TYPES.contains(schema.apply(name).dataType().sql()))
            .filter(name -> random.nextBoolean())
            .limit(2)
            .toArray(String[]::new);
    session
        .sql(rows.next(schema))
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
    table.run(session, statement);
    return Effect.KEEPS_HISTORY;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

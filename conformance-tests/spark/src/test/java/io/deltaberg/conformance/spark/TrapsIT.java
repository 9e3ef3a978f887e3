package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables on which a translation can give wrong rows with no error. */
@Execution(CONCURRENT)
class TrapsIT {
  private static Lake lake;
  private static Server server;

  @BeforeAll
  static void start() throws Exception {
    lake = Lake.create("traps");
    server =
        lake.serve(
            """
            tables:
              db.millis_copied: {copy: when-needed}
              db.calendar_copied: {copy: when-needed}
              db.int96_calendar_copied: {copy: when-needed}
              db.foreign_ids_copied: {copy: when-needed}
            """);
  }

  @AfterAll
  static void stop() {
    Server.closeAll(server);
  }

  static Stream<Arguments> scripts() {
    return Stream.of(
        arguments(
            "extremes",
            """
            CREATE TABLE $t (b BYTE, l BIGINT, f FLOAT, d DOUBLE, n DECIMAL(38, 18), s STRING, bytes BINARY,
              day DATE, ts TIMESTAMP, ntz TIMESTAMP_NTZ) USING delta;
            INSERT INTO $t VALUES
              (-128, -9223372036854775808, float('-inf'), 4.9E-324, -99999999999999999999.999999999999999999,
                '', X'', '0001-01-01', '1900-01-01 00:00:00.000001', '0001-01-01 00:00:00.000001'),
              (127, 9223372036854775807, 3.4028235E38, double('inf'), 99999999999999999999.999999999999999999,
                repeat('\\\\U0010FFFF', 40), X'FFFF', '9999-12-31', '9999-12-31 23:59:59.999999', '9999-12-31 23:59:59.999999'),
              (0, 9007199254740993, 0.1, 0.1, 0.000000000000000001,
                repeat('a', 31) || '\\\\U0001F600z', X'80', '1969-12-31', '1969-12-31 23:59:59.999999', '1969-12-31 23:59:59.999001'),
              (1, 1, 1, 1, 1, '\\\\uFFFD', NULL, NULL, NULL, NULL)"""),
        arguments(
            "partition_values",
            """
            CREATE TABLE $t (id INT, s STRING, n DECIMAL(9, 3), f FLOAT, flag BOOLEAN, day DATE, ts TIMESTAMP,
              ntz TIMESTAMP_NTZ, bytes BINARY) USING delta PARTITIONED BY (s, n, f, flag, day, ts, ntz, bytes);
            INSERT INTO $t VALUES
              (1, 'a%20b+c/d=e: ü#?', -0.5, 0.1, false, '1970-01-01', '1969-12-31 23:59:59.999999', '2026-03-08 02:30:00.5', X'6162'),
              (2, '', 0, 0, true, '9999-12-31', '2026-01-01 00:00:00', '1970-01-01 00:00:00', X'63'),
              (3, 'null', 100, 1E20, NULL, NULL, NULL, NULL, NULL),
              (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"""),
        arguments(
            "odd_names",
            """
            CREATE TABLE $t (`a.b` INT, `with space` STRING, `1 ü-(x)` INT, s STRUCT<`x y`: INT, element: INT>)
              USING delta PARTITIONED BY (`1 ü-(x)`, `with space`) TBLPROPERTIES ('delta.columnMapping.mode' = 'id');
            INSERT INTO $t VALUES (1, 'x', 0, (2, 3)), (NULL, NULL, 1, NULL)"""),
        arguments(
            "swapped_names",
            """
            CREATE TABLE $t USING delta PARTITIONED BY (p) AS SELECT id AS a, -id AS b, id % 2 AS p FROM range(4);
            ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
            ALTER TABLE $t RENAME COLUMN p TO spare;
            ALTER TABLE $t RENAME COLUMN a TO p;
            ALTER TABLE $t RENAME COLUMN spare TO a;
            ALTER TABLE $t DROP COLUMN b;
            ALTER TABLE $t ADD COLUMN b BIGINT FIRST;
            INSERT INTO $t (a, b, p) VALUES (7, 8, 9)"""),
        arguments(
            "nested_growth",
            """
            CREATE TABLE $t USING delta AS SELECT 1 AS id, named_struct('x', 1) AS s,
              array(named_struct('x', 1)) AS list, map('k', named_struct('x', 1)) AS pairs;
            ALTER TABLE $t ADD COLUMNS (s.y STRING FIRST, list.element.y INT, pairs.value.y INT, late STRUCT<z: INT> AFTER id);
            INSERT INTO $t VALUES (2, named_struct('z', 5), ('y', 2), array((2, 3)), map('k', (2, 3)));
            ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
            ALTER TABLE $t RENAME COLUMN s.x TO renamed"""),
        arguments(
            "hidden_columns",
            """
            CREATE TABLE $t USING delta TBLPROPERTIES ('delta.enableChangeDataFeed' = true,
              'delta.enableRowTracking' = true, 'delta.enableDeletionVectors' = true, 'delta.randomizeFilePrefixes' = true)
              AS SELECT id, nullif(id % 3, 0) AS n FROM range(0, 12, 1, 2);
            UPDATE $t SET n = 9 WHERE n IS NULL;
            OPTIMIZE $t;
            DELETE FROM $t WHERE id IN (0, 11);
            ALTER TABLE $t SET TBLPROPERTIES ('delta.enableDeletionVectors' = false)"""),
        arguments(
            "promotions",
            """
            CREATE TABLE $t USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.enableTypeWidening' = true)
              AS SELECT 1 AS p, float(0.1) AS f, 2147483647 AS i, CAST(1.5 AS DECIMAL(5, 1)) AS n;
            ALTER TABLE $t ALTER COLUMN f TYPE DOUBLE;
            ALTER TABLE $t ALTER COLUMN i TYPE BIGINT;
            ALTER TABLE $t ALTER COLUMN p TYPE BIGINT;
            ALTER TABLE $t ALTER COLUMN n TYPE DECIMAL(30, 1);
            INSERT INTO $t (p, f, i, n) VALUES (5000000000, 0.1, 5000000000, 12345678901234567890.5)"""),
        arguments(
            "constraints",
            """
            CREATE TABLE $t (id INT NOT NULL, code CHAR(3), name VARCHAR(5) DEFAULT 'none', s STRUCT<x: INT NOT NULL>)
              USING delta CLUSTER BY (id) TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported');
            INSERT INTO $t (id, code, s) VALUES (1, 'a  ', named_struct('x', 1)), (2, 'abc', named_struct('x', 2));
            ALTER TABLE $t ALTER COLUMN id DROP NOT NULL;
            INSERT INTO $t (code, name, s) VALUES (NULL, NULL, named_struct('x', 3))"""));
  }

  /** The table is loaded after each statement, and then again from nothing. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("scripts")
  void isServedExactly(String name, String script) throws Exception {
    DeltaFolder table = lake.table(name);
    for (String statement : script.split(";\n")) {
      server.metadata(table.run(statement));
    }
    Rows rows = table.rows();

    Queries.assertExact(rows, server.read(table), table.path().toString());
    DeltaFolder copy = table.copyTo(name + "_copy");
    Queries.assertExact(rows, server.read(copy), copy.path().toString());
  }

  static Stream<Arguments> misreadFiles() {
    return Stream.of(
        arguments(
            "millis",
            Map.of("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS"),
            "timestamp_millis(id * 1001) AS v, array(timestamp_millis(-id)) AS list"),
        arguments(
            "calendar",
            Map.of("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY"),
            "date_add(DATE '1000-02-25', int(id)) AS v"),
        arguments(
            "int96_calendar",
            Map.of("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY"),
            "timestampadd(YEAR, id, TIMESTAMP '1500-01-01 01:02:03') AS v"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("misreadFiles")
  void convertedFilesAreRefusedOrRepaired(String name, Map<String, String> options, String columns)
      throws Exception {
    SparkSession writer = Spark.session().newSession();
    options.forEach(writer.conf()::set);
    DeltaFolder table = lake.table(name);
    writer
        .sql("SELECT id, " + columns + " FROM range(0, 8, 1, 2)")
        .write()
        .parquet(table.path().toString());
    Spark.sql("CONVERT TO DELTA parquet.`" + table.path() + "`");

    assertRefusedAndThenRepaired(table);
  }

  @Test
  void fieldIdsFromAnotherTableAreRefusedOrRepaired() throws Exception {
    DeltaFolder table = lake.table("foreign_ids");
    // Turning column mapping on gives b the id 1, and keeps the physical names.
    DeltaFolder other =
        lake.table("_other")
            .run(
                "CREATE TABLE $t (b BIGINT, a BIGINT) USING delta",
                "ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
                "INSERT INTO $t VALUES (20, 10)");
    table.run("CREATE TABLE $t (a BIGINT, b BIGINT) USING delta");
    for (Path file : Lake.files(other.path())) {
      if (!file.startsWith(other.logFolder())) {
        Path target = table.path().resolve(other.path().relativize(file));
        Files.createDirectories(target.getParent());
        Files.copy(file, target);
      }
    }
    Files.copy(other.commit(2), table.commit(1));

    assertRefusedAndThenRepaired(table);
  }

  @Test
  void aShallowCloneReadsItsSourcesFilesAndVectors() {
    DeltaFolder source =
        lake.table("source")
            .run(
                """
                CREATE TABLE $t USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.enableDeletionVectors' = true)
                AS SELECT id, 'a b%' || id % 2 AS p FROM range(0, 10, 1, 1)""",
                "DELETE FROM $t WHERE id = 2");
    DeltaFolder clone =
        lake.table("clone")
            .run(
                "CREATE TABLE $t SHALLOW CLONE delta.`" + source.path() + "`",
                "DELETE FROM $t WHERE id = 3");

    Queries.assertExact(clone, server);
  }

  private static void assertRefusedAndThenRepaired(DeltaFolder table) throws Exception {
    DeltaFolder copy = table.copyTo(table.name() + "_copied");

    assertThat(server.refusal(table)).contains("copy: when-needed");
    Queries.assertExact(table.rows(), server.read(copy), copy.path().toString());
  }
}

package io.deltaberg.conformance.spark;

import static io.deltaberg.conformance.spark.OddTable.odd;

import java.nio.file.Files;
import java.util.List;

/** Tables that Delta's Spark writer makes from unusual statements or settings. */
final class OddWrites {
  static final List<OddTable> TABLES =
      List.of(
          odd("restored_after_clone", "id INT")
              .bySpark(
                  """
                  CREATE TABLE $t USING delta AS SELECT int(id) AS id FROM range(1, 4, 1, 1);
                  CREATE TABLE $other SHALLOW CLONE $t;
                  DELETE FROM $t;
                  CREATE OR REPLACE TABLE $t SHALLOW CLONE $other;
                  RESTORE TABLE $t TO VERSION AS OF 0""")
              .rows("VALUES (1), (2), (3)")
              .filter("id = 3"),
          odd("existence_default", "id INT, c INT")
              .bySpark(
                  """
                  DROP TABLE IF EXISTS with_default;
                  CREATE TABLE with_default (id INT) USING parquet LOCATION '$path';
                  INSERT INTO with_default VALUES (1);
                  ALTER TABLE with_default ADD COLUMN c INT DEFAULT 42;
                  INSERT INTO with_default VALUES (2, 7);
                  CONVERT TO DELTA with_default""")
              .rows("VALUES (1, 42), (2, 7)")
              .filter("c = 42")
              .mayNeedCopies(),
          odd("legacy_date_in_one_file", "id BIGINT, d DATE")
              .bySpark(
                  """
                  SET spark.sql.parquet.datetimeRebaseModeInWrite=LEGACY;
                  CREATE TABLE $t USING delta TBLPROPERTIES ('delta.dataSkippingNumIndexedCols' = 1) AS
                    SELECT id, date(if(id = 3, '0001-01-01', '2024-01-01')) AS d FROM range(0, 6, 1, 6)""")
              .rows("SELECT id, if(id = 3, '0001-01-01', '2024-01-01') FROM range(6)")
              .filter("d = '0001-01-01'")
              .mayNeedCopies(),
          odd("legacy_mode_short_zone", "d DATE")
              .bySpark(
                  """
                  SET spark.sql.parquet.datetimeRebaseModeInWrite=LEGACY;
                  SET spark.sql.session.timeZone=GMT+8:00;
                  CREATE TABLE $t USING delta AS SELECT date('2024-01-01') AS d""")
              .rows("VALUES ('2024-01-01')")
              .filter("d = '2024-01-01'"),
          odd("local_time_partition", "at TIMESTAMP, p TIMESTAMP")
              .bySpark(
                  """
                  SET spark.sql.session.timeZone=America/Los_Angeles;
                  SET spark.databricks.delta.write.utcTimestampPartitionValues=false;
                  CREATE TABLE $t USING delta PARTITIONED BY (p) AS
                    SELECT at, at AS p FROM VALUES (timestamp('2024-01-01 10:00:00')) AS rows(at)""")
              .rows("VALUES ('2024-01-01 18:00:00', '2024-01-01 18:00:00')")
              .filter("p = '2024-01-01T18:00:00+00:00'")
              .needs("partition-time-zone"),
          odd("lz4_checkpoint", "id INT")
              .bySpark(
                  """
                  SET spark.sql.parquet.compression.codec=lz4;
                  CREATE TABLE $t (id INT) USING delta TBLPROPERTIES ('delta.checkpointInterval' = 1);
                  INSERT INTO $t VALUES (1)""")
              .byHand(t -> Files.delete(t.folder().commit(0)))
              .rows("VALUES (1)")
              .filter("id = 1"));

  private OddWrites() {}
}

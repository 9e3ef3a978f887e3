package io.deltaberg.conformance.spark;

import static io.deltaberg.conformance.spark.HandWriter.row;
import static io.deltaberg.conformance.spark.OddTable.odd;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;

import io.deltaberg.conformance.spark.HandWriter.Action;
import java.io.IOException;
import java.util.List;

/** Tables whose Parquet files Delta reads, and some Iceberg reader would misread or reject. */
final class OddFiles {
  static final List<OddTable> TABLES =
      List.of(
          odd("one_file_of_many_in_millis", "id BIGINT, at TIMESTAMP")
              .byHand(OddFiles::oneFileOfManyInMillis)
              .rows("SELECT id, '2024-01-01 00:00:00' FROM range(200)")
              .filter("id = 100")
              .mayNeedCopies(),
          odd("two_level_list", "id BIGINT, l ARRAY<BIGINT>")
              .pending()
              .byHand(
                  t ->
                      t.commit(
                          t.file(
                              "optional int64 id; optional group l (LIST) {repeated int64 array;}",
                              row(0, row(row(1, 2))),
                              row(1, row(row(3))))))
              .rows("VALUES (0, array(1, 2)), (1, array(3))")
              .filter("id = 1")
              .mayNeedCopies(),
          odd("unsigned_bytes", "n SMALLINT")
              .byHand(
                  t -> t.commit(t.file("optional int32 n (INTEGER(8,false));", row(1), row(200))))
              .rows("VALUES (1), (200)")
              .filter("n > 127")
              .mayNeedCopies(),
          odd("rle_booleans", "id INT, b BOOLEAN")
              .pending()
              .byHand(
                  t ->
                      t.options(file -> file.withWriterVersion(PARQUET_2_0))
                          .commit(
                              t.file(
                                  "optional int32 id; optional boolean b;",
                                  row(1, true),
                                  row(2, null),
                                  row(3, false))))
              .rows("VALUES (1, true), (2, NULL), (3, false)")
              .filter("b = true"),
          odd("partition_column_in_file_disagrees", "id INT, p STRING")
              .pending()
              .byHand(
                  t ->
                      t.partitionedBy("p")
                          .commit(
                              t.file(
                                      "optional int32 id; optional binary p (STRING);",
                                      row(1, "file"))
                                  .inPartition("p", "log")))
              .rows("VALUES (1, 'log')")
              .filter("p = 'log'")
              .mayNeedCopies(),
          odd("columns_with_reserved_names", "id INT, _file STRING, _deleted BOOLEAN")
              .byHand(
                  t ->
                      t.commit(
                          t.file(
                              "optional int32 id; optional binary _file (STRING);"
                                  + " optional boolean _deleted;",
                              row(1, "in.csv", true))))
              .rows("VALUES (1, 'in.csv', true)")
              .filter("id = 1")
              .notInSpark());

  private OddFiles() {}

  private static void oneFileOfManyInMillis(HandWriter table) throws IOException {
    String fields = "optional int64 id; optional int64 at (TIMESTAMP(%s,true));";
    long millis = 1_704_067_200_000L;
    Action[] adds = new Action[200];
    for (int id = 0; id < adds.length; id++) {
      adds[id] =
          id == 100
              ? table.file(fields.formatted("MILLIS"), row(id, millis))
              : table.file(fields.formatted("MICROS"), row(id, millis * 1000));
    }
    table.commit(adds);
  }
}

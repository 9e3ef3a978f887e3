package io.deltaberg.conformance.spark;

import static io.deltaberg.conformance.spark.HandWriter.row;
import static io.deltaberg.conformance.spark.OddTable.odd;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.LZ4;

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
          odd(
                  "other_legacy_layouts",
                  "id INT, bare ARRAY<INT>, ll ARRAY<ARRAY<INT>>, ls ARRAY<STRUCT<a: INT>>, m MAP<STRING, INT>")
              .byHand(OddFiles::otherLegacyLayouts)
              .rows(
                  """
                  VALUES (1, array(1, 2), array(array(3), array()), array(named_struct('a', 4)), map('k', 5)),
                    (2, array(), NULL, array(), NULL)""")
              .filter("id = 2")
              .mayNeedCopies(),
          odd("types_that_delta_reinterprets", "u BIGINT, d DATE, t BIGINT, b BINARY, e STRING")
              .byHand(
                  t ->
                      t.options(file -> file.withCompressionCodec(LZ4))
                          .commit(
                              t.file(
                                  """
                                  optional int32 u (UINT_32); optional int32 d;
                                  optional int64 t (TIME_MICROS); optional binary e (ENUM);
                                  optional fixed_len_byte_array(2) b; optional int32 stray (UINT_8);""",
                                  row(-1, 1, 7, "red", "ab", 1))))
              .rows("VALUES (4294967295, '1970-01-02', 7, 'ab', 'red')")
              .filter("e = 'red'")
              .mayNeedCopies(),
          odd("bloom_filter_of_wide_decimals", "d DECIMAL(5, 2)")
              .byHand(
                  t ->
                      t.options(
                              file ->
                                  file.withBloomFilterEnabled(true).withDictionaryEncoding(false))
                          .commit(
                              t.file(
                                  "optional fixed_len_byte_array(4) d (DECIMAL(5,2));",
                                  row((Object) new byte[] {0, 0, 0, 125}))))
              .rows("VALUES (1.25)")
              .filter("d = 1.25")
              .mayNeedCopies(),
          odd(
                  "defaults_of_every_type",
                  """
                  id INT, f DOUBLE, n DECIMAL(20, 2), t STRING, b BINARY, d DATE, at TIMESTAMP,
                  l ARRAY<INT>, m MAP<STRING, INT>, s STRUCT<a: INT>""")
              .byHand(OddFiles::defaultsOfEveryType)
              .rows(
                  """
                  VALUES (1, 1.5, -1.5, "it's", X'0A', '2024-01-31', '2024-01-31 00:00:00', array(1, 2),
                    map('k', 1), named_struct('a', 1))""")
              .filter("d = '2024-01-31'")
              .mayNeedCopies(),
          odd("partition_column_disagrees_without_statistics", "id INT, p INT")
              .byHand(
                  t -> {
                    String fields = "optional int32 id; optional int32 p;";
                    t.partitionedBy("p")
                        .options(file -> file.withStatisticsEnabled(false))
                        .commit(
                            t.file(fields, row(1, 0), row(2, null)).inPartition("p", "0"),
                            t.file(fields, row(3, 5)).inPartition("p", null),
                            t.file(fields, row(4, 7)).inPartition("p", "7"));
                  })
              .rows("VALUES (1, 0), (2, 0), (3, NULL), (4, 7)")
              .filter("p = 0")
              .mayNeedCopies(),
          odd("unsigned_bytes", "n SMALLINT")
              .byHand(
                  t -> t.commit(t.file("optional int32 n (INTEGER(8,false));", row(1), row(200))))
              .rows("VALUES (1), (200)")
              .filter("n > 127")
              .mayNeedCopies(),
          odd("rle_booleans", "id INT, b BOOLEAN")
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

  private static void otherLegacyLayouts(HandWriter table) throws IOException {
    table.commit(
        table.file(
            """
            optional int32 id;
            repeated int32 bare;
            optional group ll (LIST) { repeated group array (LIST) { repeated int32 array; } }
            required group ls (LIST) { repeated group ls_tuple { optional int32 a; } }
            optional group m (MAP_KEY_VALUE) {
              repeated group map { required binary key (STRING); optional int32 value; }
            }""",
            row(
                1,
                row(1, 2),
                row(row(row(row(3)), row(row()))),
                row(row(row(4))),
                row(row(row("k", 5)))),
            row(2, row(), null, row(row()), null)));
  }

  private static void defaultsOfEveryType(HandWriter table) throws IOException {
    table
        .existenceDefault("f", "1.5D")
        .existenceDefault("n", "-1.50BD")
        .existenceDefault("t", "'it\\'s'")
        .existenceDefault("b", "X'0A'")
        .existenceDefault("d", "DATE '2024-01-31'")
        .existenceDefault("at", "TIMESTAMP '2024-01-31 00:00:00Z'")
        .existenceDefault("l", "ARRAY(1, 2)")
        .existenceDefault("m", "MAP('k', 1)")
        .existenceDefault("s", "NAMED_STRUCT('a', 1)")
        .commit(table.file("optional int32 id;", row(1)));
  }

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

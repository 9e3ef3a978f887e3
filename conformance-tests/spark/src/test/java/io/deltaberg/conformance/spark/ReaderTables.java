package io.deltaberg.conformance.spark;

import static io.deltaberg.conformance.spark.HandWriter.row;
import static io.deltaberg.conformance.spark.OddTable.odd;
import static java.util.Map.entry;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;

import io.deltaberg.conformance.Orders;
import io.deltaberg.readers.KnownReader;
import io.deltaberg.readers.ReaderFault;
import io.deltaberg.readers.Trait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.parquet.example.data.simple.NanoTime;

/** The small set of tables that every build gives to each reader. */
final class ReaderTables {
  private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;

  private static final String EVERY_TYPE =
      """
      VALUES (1, true, 2L, 1.5F, 0.1D, 1.25, 12345678901234567890.5, 'é', X'00FF',
          named_struct('a', 1, 'b', 'x'), array(1, NULL), map('k', 2), DATE '2024-02-29',
          TIMESTAMP_NTZ '2024-02-29 23:59:59.999999', TIMESTAMP '1969-12-31 23:59:59.000001', 'p'),
        (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, named_struct('a', NULL, 'b', NULL),
          array(), map(), NULL, NULL, NULL, NULL)""";

  private static final String EVERY_TYPE_COLUMNS =
      "id INT, b BOOLEAN, l BIGINT, f FLOAT, d DOUBLE, m DECIMAL(9, 2), wide DECIMAL(30, 1),"
          + " s STRING, bytes BINARY, st STRUCT<a: INT, b: STRING>, ar ARRAY<INT>,"
          + " ma MAP<STRING, INT>, day DATE, ntz TIMESTAMP_NTZ, at TIMESTAMP, p STRING";

  private static final String VARIANTS_AFTER_A_NULL =
      """
      SELECT 1 AS id, array(named_struct('v', parse_json('1')), named_struct('v', NULL), NULL,
        named_struct('v', parse_json('2')), NULL, named_struct('v', parse_json('3'))) AS l""";

  /** Tables as writers make them every day. */
  static final List<OddTable> ORDINARY =
      List.of(
          odd("by_delta_rs", "order_id BIGINT, region STRING, amount DECIMAL(9, 2), note STRING")
              .byHand(t -> byDeltaRs(t, "append=1", "delete=2", "add-column=note"))
              .rows("VALUES (1, 'east', 1.5, NULL), (3, 'west', NULL, NULL)"),
          odd("every_type", EVERY_TYPE_COLUMNS)
              .bySpark(
                  "CREATE TABLE $t (%s) USING delta PARTITIONED BY (p);\nINSERT INTO $t %s"
                      .formatted(EVERY_TYPE_COLUMNS, EVERY_TYPE))
              .rows(EVERY_TYPE),
          odd("renamed_and_deleted", "id BIGINT, renamed BIGINT")
              .bySpark(
                  """
                  CREATE TABLE $t USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name',
                    'delta.enableDeletionVectors' = true)
                    AS SELECT id, id * 10 AS n FROM range(1, 4, 1, 1);
                  ALTER TABLE $t RENAME COLUMN n TO renamed;
                  DELETE FROM $t WHERE id = 3""")
              .rows("VALUES (1, 10), (2, 20)"));

  /**
   * For each trait, a table that has it, and as few others as can be. The files have field ids
   * unless that is the trait, so that Polars gets as far as the fault that is to be shown.
   */
  static final Map<Trait, OddTable> BY_TRAIT =
      Map.ofEntries(
          entry(
              Trait.INT96,
              oneColumn("int96", "TIMESTAMP", "int96 c", int96(LocalDate.of(2024, 2, 29)))
                  .rows("VALUES ('2024-02-29')")),
          entry(
              Trait.FAR_INT96,
              oneColumn("far_int96", "TIMESTAMP", "int96 c", int96(LocalDate.of(9999, 12, 31)))
                  .rows("VALUES ('9999-12-31')")),
          entry(
              Trait.RLE_BOOLEANS,
              odd("booleans_in_rle", "c BOOLEAN")
                  .byHand(
                      t ->
                          t.options(file -> file.withWriterVersion(PARQUET_2_0))
                              .commit(t.file("optional boolean c = 1;", row(true), row(false))))
                  .rows("VALUES (true), (false)")),
          entry(
              Trait.BINARY_DECIMALS,
              oneColumn("binary_decimal", "DECIMAL(20, 1)", "binary c (DECIMAL(20,1))", "a")
                  .rows("VALUES (9.7)")),
          entry(
              Trait.FIXED_LENGTH_BINARY,
              oneColumn("fixed_length_binary", "BINARY", "fixed_len_byte_array(2) c", "ab")
                  .rows("VALUES (X'6162')")),
          entry(
              Trait.UNUSUAL_TYPE,
              oneColumn("enum_strings", "STRING", "binary c (ENUM)", "a").rows("VALUES ('a')")),
          entry(
              Trait.RARE_CODEC,
              odd("brotli", "order_id BIGINT, region STRING, amount DECIMAL(9, 2)")
                  .byHand(t -> byDeltaRs(t, "append=1", "compress=BROTLI"))
                  .rows("VALUES (1, 'east', 1.5), (2, 'west', 2.5), (3, 'west', NULL)")),
          entry(
              Trait.NO_FIELD_IDS,
              odd("no_field_ids", "c INT")
                  .byHand(t -> t.commit(t.file("optional int32 c;", row(1))))
                  .rows("VALUES (1)")),
          entry(
              Trait.NARROW_DECIMAL,
              oneColumn("widened_decimal", "DECIMAL(20, 1)", "int32 c (DECIMAL(5,1))", 15)
                  .rows("VALUES (1.5)")),
          entry(
              Trait.FAR_DATE,
              oneColumn(
                      "far_date", "DATE", "int32 c (DATE)", LocalDate.of(9999, 12, 31).toEpochDay())
                  .rows("VALUES ('9999-12-31')")),
          entry(
              Trait.UNKNOWN_FIELD_ID,
              odd("unknown_field_id", "c INT")
                  .byHand(
                      t ->
                          t.commit(
                              t.file("optional int32 c = 1; optional int32 gone = 9;", row(1, 2))))
                  .rows("VALUES (1)")),
          entry(
              Trait.OTHER_NAME_WITHOUT_ID,
              odd("name_in_capitals", "id INT, c INT")
                  .byHand(t -> t.commit(t.file("optional int32 id; optional int32 C;", row(1, 2))))
                  .rows("VALUES (1, 2)")),
          entry(
              Trait.REUSED_NAME,
              odd("reused_name", "old INT, c INT")
                  .bySpark(
                      """
                      CREATE TABLE $t USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
                        AS SELECT 1 AS c, 2 AS other;
                      ALTER TABLE $t RENAME COLUMN c TO old;
                      ALTER TABLE $t RENAME COLUMN other TO c""")
                  .rows("VALUES (1, 2)")),
          entry(
              Trait.NULL_NESTED,
              odd("null_struct", "id INT, s STRUCT<a: INT>")
                  .byHand(
                      t ->
                          t.commit(
                              t.file(
                                  "optional int32 id; optional group s {optional int32 a;}",
                                  row(1, null))))
                  .rows("VALUES (1, CAST(NULL AS STRUCT<a: INT>))")),
          entry(
              Trait.DOUBLE_STORED_AS_FLOAT,
              odd("widened_float", "c DOUBLE")
                  .byHand(
                      t ->
                          t.commit(
                              t.file("optional float c = 1;", row(0.1)),
                              t.file("optional double c = 1;", row(0.1))))
                  .rows("VALUES (double(0.1F)), (0.1D)")),
          entry(
              Trait.DECIMAL,
              odd("negative_decimals_and_no_statistics", "m DECIMAL(38, 2)")
                  .byHand(
                      t -> {
                        String field = "optional fixed_len_byte_array(16) m (DECIMAL(38,2)) = 1;";
                        String bounds =
                            "{'numRecords':2,'minValues':{'m':-1.0},'maxValues':{'m':5.0}}";
                        t.commit(
                            t.file(field, wide(-100), wide(500))
                                .with("stats", bounds.replace('\'', '"')),
                            t.file(field, wide(700)).with("stats", null));
                      })
                  .rows("VALUES (-1.0), (5.0), (7.0)")),
          entry(Trait.ABSENT_PARTITION_COLUMN, partitioned("absent_partition", "STRING", "a")),
          entry(Trait.ABSENT_ZERO_PARTITION, partitioned("zero_partition", "INT", "0")),
          entry(Trait.INEXACT_DOUBLE_PARTITION, partitioned("double_partition", "DOUBLE", "0.1")),
          entry(
              Trait.NULL_COLLECTION_OF_STRUCTS,
              odd("null_list_of_structs", "id INT, l ARRAY<STRUCT<a: INT>>")
                  .byHand(
                      t ->
                          t.commit(
                              t.file(
                                  """
                                  optional int32 id;
                                  optional group l (LIST) {repeated group list {
                                    optional group element {optional int32 a;}}}""",
                                  row(1, null),
                                  row(2, row(row(row(row(7))))))))
                  .rows("VALUES (1, NULL), (2, array(named_struct('a', 7)))")),
          entry(
              Trait.RENAMED_IN_NESTED_COLLECTION,
              odd("other_name_in_list_of_lists", "l ARRAY<ARRAY<STRUCT<a: INT>>>")
                  .byHand(
                      t ->
                          t.commit(
                              t.file(
                                  """
                                  optional group l (LIST) {repeated group list {
                                    optional group element (LIST) {repeated group list {
                                      optional group element {optional int32 A;}}}}}""",
                                  row(row(row(row(row(row(row(row(7)))))))))))
                  .rows("VALUES (array(array(named_struct('a', 7))))")),
          entry(
              Trait.URL_CHARACTER_IN_PATH,
              odd("hash_in_path", "c INT")
                  .byHand(
                      t -> {
                        var add = t.subfolder("a#b/").file("optional int32 c = 1;", row(1));
                        t.commit(add.with("path", add.path().replace("#", "%23")));
                      })
                  .rows("VALUES (1)")),
          entry(
              Trait.VARIANT,
              odd("variant_in_struct", "id INT, s STRUCT<v: VARIANT>")
                  .bySpark(
                      """
                      CREATE TABLE $t USING delta TBLPROPERTIES ('delta.enableVariantShredding' = true)
                        AS SELECT 1 AS id, named_struct('v', parse_json('{"a": 1}')) AS s""")
                  .rows("SELECT 1, named_struct('v', parse_json('{\"a\": 1}'))")),
          entry(
              Trait.NESTED_VARIANT,
              odd("variants_after_a_null", "id INT, l ARRAY<STRUCT<v: VARIANT>>")
                  .bySpark(
                      "SET spark.sql.variant.inferShreddingSchema = false;\nCREATE TABLE $t USING delta AS "
                          + VARIANTS_AFTER_A_NULL)
                  .rows(VARIANTS_AFTER_A_NULL)),
          entry(Trait.METADATA_ROOT, named("under_metadata_root", "c")),
          entry(Trait.RESERVED_NAME, named("reserved_name", "_pos")),
          entry(Trait.DOTTED_NAME, named("dotted_name", "a.b")));

  /** The other readers' faults need a variant inside a struct, and Flink's one that is not. */
  private static final OddTable VARIANT_COLUMN =
      odd("variant_column", "v VARIANT")
          .bySpark("CREATE TABLE $t USING delta AS SELECT parse_json('2') AS v")
          .rows("SELECT parse_json('2')");

  private ReaderTables() {}

  /** Null if no table has the fault's trait. */
  static OddTable showing(ReaderFault fault) {
    return fault.reader() == KnownReader.FLINK && fault.trait() == Trait.VARIANT
        ? VARIANT_COLUMN
        : BY_TRAIT.get(fault.trait());
  }

  private static OddTable oneColumn(String name, String type, String field, Object value) {
    return odd(name, "c " + type)
        .byHand(t -> t.commit(t.file("optional %s = 1;".formatted(field), row(value))));
  }

  private static OddTable named(String name, String column) {
    return odd(name, "`%s` INT".formatted(column))
        .byHand(t -> t.commit(t.file("optional int32 %s = 1;".formatted(column), row(7))))
        .rows("VALUES (7)");
  }

  /** The file lacks the partition column, as those of delta-rs do. */
  private static OddTable partitioned(String name, String type, String value) {
    return odd(name, "id INT, p " + type)
        .byHand(
            t ->
                t.partitionedBy("p")
                    .commit(t.file("optional int32 id = 1;", row(1)).inPartition("p", value)))
        .rows("VALUES (1, '%s')".formatted(value));
  }

  /** A row of one 16-byte decimal. */
  private static List<Object> wide(long unscaled) {
    return List.of(ByteBuffer.allocate(16).putLong(unscaled >> 63).putLong(unscaled).array());
  }

  private static byte[] int96(LocalDate day) {
    return new NanoTime((int) day.toEpochDay() + JULIAN_DAY_OF_EPOCH, 0).toBinary().getBytes();
  }

  private static void byDeltaRs(HandWriter table, String... steps) throws IOException {
    try {
      new Orders(table.folder().path().toString(), Map.of()).commit(steps);
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }
}

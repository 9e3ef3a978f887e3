package io.deltaberg.conformance.spark;

import static io.deltaberg.conformance.spark.HandWriter.row;
import static io.deltaberg.conformance.spark.OddTable.odd;

import io.deltaberg.conformance.spark.HandWriter.Action;
import java.util.List;

/** Tables whose logs are valid, but spelled as Delta's Spark writer would not. */
final class OddLogs {
  private static final String ID = "optional int32 id;";

  static final List<OddTable> TABLES =
      List.of(
          odd("add_and_remove_spelled_differently", "id INT")
              .byHand(
                  t -> {
                    Action add = t.file(ID, row(1), row(2));
                    String absolute = "file:" + t.folder().path().resolve(add.path());
                    t.commit(add).commit(add.with("path", absolute), add.removed());
                  })
              .rows("VALUES (1), (2)")
              .filter("id = 2"),
          odd("remove_encoded_differently", "id INT, p STRING")
              .byHand(
                  t -> {
                    Action first = t.subfolder("p=a/").file(ID, row(1)).inPartition("p", "a");
                    Action second = t.subfolder("p=b/").file(ID, row(2)).inPartition("p", "b");
                    t.partitionedBy("p").commit(first, second);
                    // Delta takes this for another file, so the first one stays.
                    t.commit(first.removed().with("path", first.path().replace("=", "%3D")));
                  })
              .rows("VALUES (1, 'a'), (2, 'b')")
              .filter("p = 'a'"),
          odd("statistics_corrected", "s STRING")
              .byHand(
                  t -> {
                    String stats =
                        """
                        {"numRecords":2,"minValues":{"s":"a"},"maxValues":{"s":"%s"}}""";
                    Action add = t.file("optional binary s (STRING);", row("a"), row("z"));
                    t.commit(add.with("stats", stats.formatted("b")));
                    t.commit(add.with("stats", stats.formatted("z")).withoutDataChange());
                  })
              .rows("VALUES ('a'), ('z')")
              .filter("s = 'z'"),
          odd("remove_spelled_with_dots", "id INT")
              .byHand(
                  t -> {
                    Action first = t.file(ID, row(1));
                    t.commit(first, t.file(ID, row(2)));
                    t.commit(first.removed().with("path", "./x/../" + first.path()));
                  })
              .rows("VALUES (2)")
              .filter("id = 2"),
          odd("one_file_twice_in_a_commit", "id INT")
              .byHand(
                  t -> {
                    Action gone = t.file(ID, row(1));
                    Action back = t.file(ID, row(2));
                    t.commit(back).commit(gone, gone.removed(), back.removed(), back);
                  })
              .rows("VALUES (2)")
              .filter("id = 2"),
          odd("partition_key_in_another_case", "id INT, p STRING")
              .byHand(t -> t.partitionedBy("p").commit(t.file(ID, row(1)).inPartition("P", "x")))
              .rows("VALUES (1, NULL)")
              .filter("id = 1"),
          odd("partition_values_that_spark_casts", "id INT, b BOOLEAN, n INT, d DATE, at TIMESTAMP")
              .byHand(
                  t ->
                      t.partitionedBy("b", "n", "d", "at")
                          .commit(
                              t.file(ID, row(1))
                                  .inPartition("b", " Yes")
                                  .inPartition("n", " +07.0 ")
                                  .inPartition("d", "2020-02")
                                  .inPartition("at", "2020-1-5 1:2:3.4 GMT+1:00")))
              .rows("VALUES (1, true, 7, '2020-02-01', '2020-01-05 00:02:03.4')")
              .filter("id = 1"),
          odd("unpadded_date_partition", "id INT, p DATE")
              .byHand(
                  t -> t.partitionedBy("p").commit(t.file(ID, row(1)).inPartition("p", "2020-1-5")))
              .rows("VALUES (1, '2020-01-05')")
              .filter("p = '2020-01-05'"),
          odd("partition_names_collide_in_avro", "id INT, `a b` STRING, a_x20b STRING")
              .byHand(
                  t ->
                      t.partitionedBy("a b", "a_x20b")
                          .commit(
                              t.file(ID, row(1))
                                  .inPartition("a b", "x")
                                  .inPartition("a_x20b", "y")))
              .rows("VALUES (1, 'x', 'y')")
              .filter("a_x20b = 'y'"));

  private OddLogs() {}
}

package io.deltaberg.publish;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What readers other than Iceberg's own need to find in a manifest. */
class ManifestContentTest {
  private static final String CODE = ",{\"name\":\"code\",\"type\":\"string\",\"nullable\":true}";
  private static final String DAY = ",{\"name\":\"day\",\"type\":\"integer\",\"nullable\":true}";

  @TempDir Path folder;
  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);

  @Test
  void aHeaderHoldsTheSchemaOfTheIdThatItNames() throws IOException {
    TestTable table = new TestTable(folder);
    TableSource source =
        table.source(new LocalStorage(), TestTable.settings(null, TableSettings.Copy.NEVER, 2));
    table.create(table.file("a", 1));
    Publication publication = publisher.publish(source, null);
    Map<Integer, String> named = new HashMap<>(Map.of(0, publication.table().schema().toString()));

    // The second schema expires before the third appears, while a manifest still names it.
    for (String fields : List.of(CODE, "", "", DAY)) {
      table.commit(
          TestTable.metadata("first", "long", fields),
          table.file("f" + publication.deltaVersion(), 2));
      publication = publisher.publish(source, publication);
      Table iceberg = TestTable.open(publication);
      for (ManifestFile manifest : iceberg.currentSnapshot().allManifests(iceberg.io())) {
        try (DataFileStream<?> avro =
            new DataFileStream<>(
                iceberg.io().newInputFile(manifest.path()).newStream(),
                new GenericDatumReader<>())) {
          Schema header = SchemaParser.fromJson(avro.getMetaString("schema"));
          assertThat(
                  named.computeIfAbsent(
                      header.schemaId(), id -> iceberg.schemas().get(id).toString()))
              .isEqualTo(header.toString());
        }
      }
    }
    assertThat(named).containsOnlyKeys(0, 1, 2);
  }

  @Test
  void nullsAreCountedInPartitionColumnsAndInColumnsThatAFileLacks() throws IOException {
    TestTable table = new TestTable(folder);
    table.commit(
        TestTable.PROTOCOL,
        TestTable.partitioned(TestTable.metadata("first", "long", CODE + DAY), "day"),
        TestTable.inPartition(table.file("known", 1, 2), "day", "7"),
        TestTable.inPartition(table.file("unknown", 3, 4, 5), "day", ""));

    Map<Long, Map<Integer, Long>> nullsByRows = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks =
        TestTable.open(publisher.publish(table.source(), null))
            .newScan()
            .includeColumnStats()
            .planFiles()) {
      for (FileScanTask task : tasks) {
        nullsByRows.put(task.file().recordCount(), task.file().nullValueCounts());
        assertThat(task.file().valueCounts().values())
            .hasSize(3)
            .containsOnly(task.file().recordCount());
      }
    }

    assertThat(nullsByRows)
        .containsOnly(
            entry(2L, Map.of(1, 0L, 2, 2L, 3, 0L)), entry(3L, Map.of(1, 0L, 2, 3L, 3, 3L)));
  }
}

package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.spark.RandomWriter.Effect;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.TableMetadata;

/** What Delta's reader saw of a changing table, and so what each load must show. */
final class Model {
  private final Random random;
  private final NavigableMap<Long, Rows> rows = new TreeMap<>();
  private final Set<String> formerUuids = new HashSet<>();
  private DeltaFolder table;

  /** The last load of this table, or null. */
  private TableMetadata published;

  /** Every version from this one on must be offered. */
  private long offeredFrom;

  /** Versions before this one may have lost their files. */
  private long vacuumedBefore;

  Model(DeltaFolder table, Random random) {
    this.table = table;
    this.random = random;
    rows.put(table.version(), table.rows());
  }

  void record(DeltaFolder now, RandomWriter.Operation operation, Effect effect) {
    table = now;
    long version = table.version();
    if (effect == Effect.NEW_LOG) {
      rows.clear();
      offeredFrom = 0;
      vacuumedBefore = 0;
    } else if (operation == RandomWriter.Operation.VACUUM) {
      vacuumedBefore = rows.lastKey();
    }
    if (effect == Effect.MAY_END_HISTORY) {
      offeredFrom = version;
    } else if (effect != Effect.KEEPS_HISTORY && published != null) {
      formerUuids.add(published.uuid());
      published = null;
    }
    rows.put(version, table.rows());
  }

  void check(Server server, String description) throws IOException {
    TableMetadata metadata = server.metadata(table);
    long latest = rows.lastKey();
    assertThat(Versions.current(metadata)).as(description).isEqualTo(latest);
    assertThat(Versions.offered(metadata))
        .as("%s: versions offered", description)
        .containsAll(LongStream.rangeClosed(offeredFrom, latest).boxed().toList());
    assertThat(metadata.uuid()).as("%s: UUID", description).isNotIn(formerUuids);
    if (published != null) {
      Lineage.assertUnbroken(published, metadata, description);
    }
    published = metadata;

    if (random.nextInt(3) == 0) {
      Queries.assertExact(rows.get(latest), server.read(table), description);
    } else {
      rows.get(latest).assertReadBy(server.read(table), description);
    }
    List<Long> older =
        Versions.offered(metadata).stream()
            .filter(rows.headMap(latest, false)::containsKey)
            .toList();
    if (!older.isEmpty()) {
      checkOlder(server, older.get(older.size() - 1), description);
      checkOlder(server, older.get(random.nextInt(older.size())), description);
    }
  }

  private void checkOlder(Server server, long version, String description) {
    try {
      rows.get(version)
          .assertReadBy(server.read(table, version), description + " at version " + version);
    } catch (Exception e) {
      boolean fileIsGone = ExceptionUtils.indexOfType(e, FileNotFoundException.class) >= 0;
      if (version >= vacuumedBefore || !fileIsGone) {
        throw new AssertionError(description + " at version " + version, e);
      }
    }
  }
}

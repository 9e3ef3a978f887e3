package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.SnapshotUtil;

/** Checks that one load of a local table descends from an earlier one. */
final class Lineage {
  private Lineage() {}

  /**
   * Follows every publication between the two, because a server's own recheck may publish versions
   * that no load asked for, and a history that starts again names only the last of those.
   */
  static void assertUnbroken(TableMetadata earlier, TableMetadata later, String description)
      throws IOException {
    TableMetadata before = earlier;
    for (long number = number(earlier) + 1; number < number(later); number++) {
      Path file = path(later).resolveSibling("v%d.metadata.json".formatted(number));
      TableMetadata between = TableMetadataParser.fromJson(Files.readString(file));
      assertFollows(before, between, description + ", publication " + number);
      before = between;
    }
    assertFollows(before, later, description);
  }

  private static void assertFollows(TableMetadata before, TableMetadata after, String description) {
    Set<Long> chain = new HashSet<>();
    for (Snapshot snapshot :
        SnapshotUtil.ancestorsOf(after.currentSnapshot().snapshotId(), after::snapshot)) {
      chain.add(snapshot.snapshotId());
      chain.add(snapshot.parentId());
    }
    assertThat(after.uuid()).as("%s: UUID", description).isEqualTo(before.uuid());
    assertThat(after.formatVersion()).isEqualTo(before.formatVersion());
    assertThat(chain)
        .as("%s: lineage", description)
        .contains(before.currentSnapshot().snapshotId());
  }

  private static long number(TableMetadata metadata) {
    return Long.parseLong(path(metadata).getFileName().toString().replaceAll("\\D", ""));
  }

  private static Path path(TableMetadata metadata) {
    return Path.of(metadata.metadataFileLocation().substring("file://".length()));
  }
}

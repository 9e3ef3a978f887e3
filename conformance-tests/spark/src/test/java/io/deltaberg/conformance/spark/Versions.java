package io.deltaberg.conformance.spark;

import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** The Delta versions that published snapshots stand for. */
final class Versions {
  private Versions() {}

  static long of(Snapshot snapshot) {
    return Long.parseLong(snapshot.summary().get("delta-version"));
  }

  static long current(TableMetadata metadata) {
    return of(metadata.currentSnapshot());
  }

  static List<Long> offered(TableMetadata metadata) {
    return metadata.snapshots().stream().map(Versions::of).sorted().toList();
  }
}

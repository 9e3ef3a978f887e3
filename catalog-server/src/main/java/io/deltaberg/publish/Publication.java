package io.deltaberg.publish;

import org.apache.iceberg.TableMetadata;

/** One stored {@code v<N>.metadata.json}. Immutable. */
public interface Publication {
  String metadataLocation();

  long deltaVersion();

  /** The file's bytes: compact UTF-8 JSON. Callers must not change them. */
  byte[] metadataJson();

  /** The same with only the snapshots that a branch or tag names. Built on each call. */
  byte[] refsOnlyJson();

  /** Parsed on each call. */
  TableMetadata metadata();

  /** An estimate of the heap that this holds, in bytes. */
  long weight();
}

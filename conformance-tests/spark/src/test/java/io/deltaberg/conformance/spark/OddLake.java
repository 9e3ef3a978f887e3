package io.deltaberg.conformance.spark;

import java.io.IOException;
import java.io.UncheckedIOException;

/** The one lake that holds every {@link OddTable}, and the settings under which none is refused. */
final class OddLake {
  static final Lake LAKE = create();
  static final String ZONE = "America/Los_Angeles";

  /** Metadata lies apart, so that a server with default settings never sees these copies. */
  static final String REMEDIES =
      """
      copy: when-needed
      partition-time-zone: %s
      metadata-root: %s-remedied
      """
          .formatted(ZONE, LAKE.root());

  private OddLake() {}

  private static Lake create() {
    try {
      return Lake.create("odd");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

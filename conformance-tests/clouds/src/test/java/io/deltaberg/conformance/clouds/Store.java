package io.deltaberg.conformance.clouds;

import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;

/** An object store on loopback with an empty bucket named {@code lake}, behind a proxy. */
interface Store extends AutoCloseable {
  /** The canonical location of a bucket. */
  String bucket(String name);

  /** Settings that go through the proxy. */
  StorageSettings settings(Duration timeout);

  /** The bucket named {@code lake}. */
  Bucket connect(StorageSettings settings);

  Proxy proxy();

  /** The same settings, as the value of a warehouse's {@code storage} key. */
  String yaml();

  default Storage open(String root) {
    return Storages.open(
        "test", List.of(root), settings(Duration.ofMinutes(1)), new SimpleMeterRegistry());
  }
}

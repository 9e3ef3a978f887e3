package io.deltaberg.conformance.clouds;

import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

final class LocalStorageIT extends StorageContract {
  @TempDir static Path folder;

  @Override
  String place() {
    return Locations.canonical(folder.toString());
  }

  @Override
  Storage open(String root) {
    return Storages.open("test", List.of(root), null, new SimpleMeterRegistry());
  }
}

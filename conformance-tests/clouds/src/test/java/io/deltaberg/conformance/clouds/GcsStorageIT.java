package io.deltaberg.conformance.clouds;

import java.nio.file.Path;

final class GcsStorageIT extends ObjectStorageContract<GcsStore> {
  @Override
  GcsStore start(Path folder) throws Exception {
    return GcsStore.start(folder);
  }
}

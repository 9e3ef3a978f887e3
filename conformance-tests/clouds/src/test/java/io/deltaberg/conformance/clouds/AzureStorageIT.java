package io.deltaberg.conformance.clouds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.storage.MissingFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

final class AzureStorageIT extends ObjectStorageContract<AzuriteStore> {
  @Override
  AzuriteStore start(Path folder) throws Exception {
    return AzuriteStore.start(folder);
  }

  @Test
  void aFolderMarkerIsAFolderAndNoFile() throws Exception {
    store.createFolderMarker(at("t").substring(place().length() + 1));
    storage.put(at("t/a"), text("x"));

    assertThat(names(storage.list(root, null))).isEqualTo("[] [t]");
    assertThat(storage.stat(at("t"))).isEmpty();
    assertThatThrownBy(() -> storage.read(at("t"))).isInstanceOf(MissingFileException.class);
    assertThat(walk(root)).hasSize(1);
  }

  @Test
  void aBackslashIsNoOtherWayToAFile() {
    storage.put(at("t/a"), text("x"));

    assertThat(storage.stat(at("t\\a"))).isEmpty();
  }
}

package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.wiring.Storages;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

final class S3StorageIT extends ObjectStorageContract<MinioStore> {
  @Override
  MinioStore start(Path folder) throws Exception {
    return MinioStore.start(folder);
  }

  @Test
  void aFolderMarkerIsAFolderAndNoFile() throws Exception {
    store.minio().put("lake", at("empty/").substring("s3://lake/".length()), new byte[0]);

    assertThat(names(storage.list(root, null))).isEqualTo("[] [empty]");
    assertThat(names(storage.list(at("empty"), null))).isEqualTo("[] []");
    assertThat(storage.isFolder(at("empty"))).isTrue();
    assertThat(walk(root)).isEmpty();
  }

  @Test
  void assumesItsOwnRoleOnce() {
    StorageSettings settings = store.settings("arn:aws:iam::123456789012:role/server", null);

    try (Storage assumed =
        Storages.open("test", List.of(root), settings, new SimpleMeterRegistry())) {
      assumed.put(at("a"), text("x"));
      assertThat(assumed.read(at("a"))).hasSize(1);
    }

    assertThat(store.proxy().requests())
        .map(line -> line.split(" ")[0])
        .containsExactly("POST", "PUT", "GET");
  }

  @Test
  void aLargeCreateThatLosesLeavesNoParts() throws Exception {
    storage.put(at("a"), text("first"));

    assertThat(storage.create(at("a"), Content.of(new byte[LARGE]))).isFalse();

    assertThat(store.minio().send("GET", "lake", "uploads=", new byte[0]))
        .asString(UTF_8)
        .doesNotContain(at("a").substring("s3://lake/".length()));
  }
}

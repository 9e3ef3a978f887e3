package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.MissingFileException;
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

  /** A direct call with a wrong signature would be made again by the SDK, and so go unnoticed. */
  @Test
  void theStoreAcceptsDirectCallsForOddKeys() {
    storage.put(at("first"), text("x"));
    store.proxy().reset();
    String odd = at("day=a b+c/é%20~*'(&).parquet");

    assertThatThrownBy(() -> storage.read(odd)).isInstanceOf(MissingFileException.class);
    storage.put(odd, text("hello"));
    assertThat(storage.read(odd, 1, 3)).asString(UTF_8).isEqualTo("ell");
    FileInfo described = storage.stat(odd).orElseThrow();

    assertThat(store.proxy().requests()).hasSize(4);
    try (Storage bySdk = open(root)) {
      assertThat(bySdk.stat(odd)).contains(described);
    }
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

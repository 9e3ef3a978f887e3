package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.storage.Content;
import java.nio.file.Path;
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
  void aLargeCreateThatLosesLeavesNoParts() throws Exception {
    storage.put(at("a"), text("first"));

    assertThat(storage.create(at("a"), Content.of(new byte[LARGE]))).isFalse();

    assertThat(store.minio().send("GET", "lake", "uploads=", new byte[0]))
        .asString(UTF_8)
        .doesNotContain(at("a").substring("s3://lake/".length()));
  }
}

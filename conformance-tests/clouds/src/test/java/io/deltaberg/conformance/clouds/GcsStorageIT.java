package io.deltaberg.conformance.clouds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

final class GcsStorageIT extends ObjectStorageContract<GcsStore> {
  @Override
  GcsStore start(Path folder) throws Exception {
    return GcsStore.start(folder);
  }

  @Test
  void readsWithACatalogsTokenInPlaceOfItsOwn() {
    storage.put(at("t/a"), text("x"));
    Storage reader =
        storage.readingWith(at("t"), new TableCredential.BearerToken(FakeGcs.SERVER_TOKEN));
    Storage stranger = storage.readingWith(at("t"), new TableCredential.BearerToken("revoked"));

    assertThat(reader.read(at("t/a"))).asString().isEqualTo("x");
    assertThatThrownBy(() -> stranger.read(at("t/a")))
        .isInstanceOf(StorageException.class)
        .hasMessageNotContaining("revoked");
  }
}

package io.deltaberg.conformance.clouds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.common.StorageSharedKeyCredential;
import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.wiring.Storages;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Map;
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

  /** Azurite cannot judge a directory's SAS, so this one is the container's. */
  private String containerSas() {
    return new BlobContainerClientBuilder()
        .endpoint(store.azurite().endpoint() + "/account/lake")
        .credential(new StorageSharedKeyCredential("account", AzuriteStore.KEY))
        .buildClient()
        .generateSas(
            new BlobServiceSasSignatureValues(
                OffsetDateTime.now(ZoneOffset.UTC).plusDays(1),
                BlobContainerSasPermission.parse("rl")));
  }

  @Test
  void aClientUsesTheSasAndNotTheServersKey() {
    storage.put(at("a"), text("x"));
    String sas = containerSas();
    Map<String, String> vended = Map.of("adls.sas-token.account.dfs.core.windows.net", sas);

    try (Storage client = Storages.asClient(root, vended, store.settings(Duration.ofMinutes(1)))) {
      assertThat(client.read(at("a"), 0, 1)).hasSize(1);
      assertThatThrownBy(() -> client.put(at("b"), text("x")))
          .isInstanceOf(StorageDeniedException.class);
    }
  }

  @Test
  void readsWithACatalogsSasInPlaceOfItsOwnKey() {
    storage.put(at("t/a"), text("x"));
    String sas = containerSas();
    Storage reader = storage.readingWith(at("t"), new TableCredential.AzureSas(sas));
    Storage stranger =
        storage.readingWith(at("t"), new TableCredential.AzureSas(sas.replace("sig=", "sig=AAAA")));

    assertThat(reader.read(at("t/a"))).asString().isEqualTo("x");
    assertThat(reader.list(at("t"), null).files())
        .containsExactly(reader.stat(at("t/a")).orElseThrow());
    assertThatThrownBy(() -> stranger.read(at("t/a")))
        .isInstanceOf(StorageDeniedException.class)
        .hasMessageNotContaining("sig=");
  }

  @Test
  void aBackslashIsNoOtherWayToAFile() {
    storage.put(at("t/a"), text("x"));

    assertThat(storage.stat(at("t\\a"))).isEmpty();
  }
}

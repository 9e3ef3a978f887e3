package io.deltaberg.storage.wiring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.auth.vending.VendingException;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.config.CatalogSettings;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class StoragesTest {
  private static final StorageSettings KEYS =
      new StorageSettings(
          "eu-west-1",
          null,
          null,
          "id",
          "s3-secret",
          null,
          "azure-secret",
          null,
          null,
          null,
          null,
          null,
          null);

  @Test
  void countsCallsAndFailuresByWarehouse(@TempDir Path folder) {
    MeterRegistry meters = new SimpleMeterRegistry();
    String root = "file://" + folder;
    try (Storage storage = Storages.open("lake", List.of(root), null, meters)) {
      storage.stat(root + "/a");
      storage.stat(root + "/b");
      assertThatThrownBy(() -> storage.read(root + "/a")).isInstanceOf(MissingFileException.class);
      assertThatThrownBy(() -> storage.read("s3://bucket/a"))
          .isInstanceOf(StorageDeniedException.class);
    }

    assertThat(List.of("stat", "read", "list"))
        .map(
            operation ->
                meters
                    .counter("deltaberg.storage.calls", "warehouse", "lake", "operation", operation)
                    .count())
        .containsExactly(2.0, 2.0, 0.0);
    assertThat(meters.counter("deltaberg.storage.failures", "warehouse", "lake").count()).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /lake                       |                  | needs a warehouse in S3
          s3://b/lake                 |                  | needs role-arn
          s3://b/lake                 | /metadata        | in one cloud
          s3://b/lake gs://b/t        |                  | in one cloud
          s3://b/t/lake s3://b/t      |                  | would also read s3://b/t/lake
          s3://b/l s3://b/t s3://b/t/u|                  | would also read s3://b/t/u
          s3://b/lake s3://b/t        | s3://b/t/iceberg | would also read s3://b/t/iceberg
          abfss://c@a.dfs.example/l   | abfss://c@a.dfs.example/m | cannot be used with metadata-root
          abfss://c@a.dfs.example/l abfss://c@b.dfs.example/t |   | in one storage account
          abfss://c@a.dfs.example/l   |                  | remove account-key
          abfss://w@onelake.dfs.fabric.microsoft.com/l |  | cannot be used with OneLake
          abfss://c@a.z12.dfs.example/l |                | remove account-key
          """)
  void refusesVendingThatCannotBeLimitedToOneTable(
      String tableRoots, String metadataRoot, String reason) {
    List<String> roots = List.of(tableRoots.split(" "));
    VendingSettings vending = new VendingSettings(null, null, null, null, null, null);

    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                Vendors.open(
                    roots.subList(0, 1),
                    roots.subList(1, roots.size()),
                    metadataRoot,
                    null,
                    KEYS,
                    vending))
        .withMessageContaining(reason);
  }

  @Test
  void unitysSasIsPassedOnOnlyIfTheMetadataHasAnAccountOfItsOwn() {
    String table = "abfss://c@data.dfs.core.windows.net/t";
    CatalogSettings unity =
        new CatalogSettings(
            CatalogSettings.Type.UNITY,
            URI.create("http://127.0.0.1"),
            "main",
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null);
    VendingSettings vending = new VendingSettings(null, null, null, null, null, null);
    Function<String, CredentialVendor> open =
        root -> Vendors.open(List.of(table), List.of(), root, unity, null, vending);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> open.apply("abfss://other@data.dfs.core.windows.net/m"))
        .withMessageContaining("a storage account that holds no table");
    try (CredentialVendor vendor = open.apply("abfss://c@metadata.dfs.core.windows.net/m")) {
      assertThat(
              vendor.passOn(table, new TableCredential.AzureSas("sig=x"), Instant.EPOCH).config())
          .containsEntry("adls.sas-token.data.dfs.core.windows.net", "sig=x");
      assertThatThrownBy(
              () -> vendor.passOn(table, new TableCredential.BearerToken("x"), Instant.EPOCH))
          .isInstanceOf(VendingException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "s3://lake--use1-az4--x-s3/t, S3 Express",
    "abfss://my_space@westus-onelake.dfs.fabric.microsoft.com/t, OneLake"
  })
  void refusesAStoreThatCannotWorkByName(String root, String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Storages.open("lake", List.of(root), KEYS, new SimpleMeterRegistry()))
        .withMessageContaining(name);
  }

  @Test
  void settingsDoNotPrintTheirSecrets() {
    assertThat(KEYS.toString()).doesNotContain("secret");
  }
}

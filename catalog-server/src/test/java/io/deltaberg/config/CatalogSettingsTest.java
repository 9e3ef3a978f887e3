package io.deltaberg.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogSettingsTest {
  @TempDir Path folder;

  private Settings read(String keys) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("settings.yaml"), "warehouses: {main: {%s}}".formatted(keys));
    return SettingsFile.read(
        file, Map.of("TOKEN", "hunter2", "BROKEN", "hunter2\n"), Overrides.NONE);
  }

  @Test
  void readsACatalogAndNeverPrintsItsSecret() throws IOException {
    Settings settings =
        read(
            "catalog: {type: unity, uri: 'https://example.test', name: main, token: '${TOKEN}'}, allowed-locations: 's3://b/', metadata-root: 's3://b/m'");
    CatalogSettings catalog = settings.warehouses().get(0).catalog();

    assertThat(catalog.token()).isEqualTo("hunter2");
    assertThat(catalog.cacheOrDefault()).isEqualTo(Duration.ofSeconds(30));
    assertThat(settings.toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      catalog: {} | needs a type
      catalog: {type: glue} | needs allowed-locations
      catalog: {type: glue}, location: /a | not both
      location: /a, allowed-locations: /a | needs a catalog
      catalog: {type: glue, token: hunter2} | a glue catalog takes no token
      catalog: {type: hive, uri: 'thrift://a:1,b:1'} | needs one uri
      catalog: {type: unity, uri: 'https://me:hunter2@a', name: m} | without a user name
      catalog: {type: unity, uri: 'https://a'} | needs a name
      catalog: {type: unity, uri: 'https://a', name: m, client-secret: hunter2} | go together
      catalog: {type: unity, uri: 'https://a', name: m, token: '${BROKEN}'} | printable
      catalog: {type: unity, uri: 'https://a', name: m}, allowed-locations: /a | needs metadata-root
      catalog: {type: glue}, allowed-locations: /a, tables: {t: {location: /a/t}} | takes no location
      """)
  void namesEachMistake(String keys, String problem) {
    assertThatThrownBy(() -> read(keys))
        .isInstanceOf(SettingsException.class)
        .hasMessageContaining(problem)
        .hasMessageNotContaining("hunter2");
  }
}

package io.deltaberg.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.TableSettings.Copy;
import io.deltaberg.config.TableSettings.History;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.NotEmpty;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
  private static final String MINIMAL = "warehouses: {lake: {location: /data}}\n";
  private static final Map<String, String> ENVIRONMENT =
      Map.of("KEY", "k".repeat(32), "SECRET", "hunter2: [${KEY}]", "PORT", "9000");

  private static final String FULL =
      """
      port: ${PORT}
      cache-size: 64MiB
      warehouses:
        west:
          location: s3://bucket/läke
          exclude: ["scratch.*", no]
          storage: {endpoint: "http://127.0.0.1:9000", path-style: true}
          refresh: {poll: 30s}
          copy: when-needed
          history: {keep: 50}
          tables:
            sales.orders: {location: "s3://bucket/old", exclude-columns: raw, format-version: 3}
            top: {copy: never, partition-time-zone: Asia/Tokyo, history: {merge: true}}
        east: {location: /data, grace-period: 1h, max-staleness: 1m, max-copy-size: 1GB}
      auth:
        signing-keys: ["${KEY}"]
        clients: {snowflake: {secrets: ["${SECRET}", 00123456]}}
        grants: [{to: snowflake, read: [west.sales]}]
      """;

  @TempDir Path folder;

  private Settings read(String yaml) throws IOException {
    return read(yaml.getBytes(UTF_8), Overrides.NONE);
  }

  private Settings read(byte[] yaml, Overrides flags) throws IOException {
    return SettingsFile.read(Files.write(folder.resolve("s.yaml"), yaml), ENVIRONMENT, flags);
  }

  @Test
  void aLocationAloneGivesTheDefaults() throws IOException {
    Settings settings = read(MINIMAL);

    assertThat(settings).isEqualTo(SettingsFile.forLocation("/data", Overrides.NONE));
    assertThat(settings.host()).isEqualTo("127.0.0.1");
    assertThat(settings.port()).isEqualTo(8181);
    assertThat(settings.auth()).isNull();
    assertThat(settings.overlay()).isNull();
    assertThat(settings.warehouses().get(0).defaults()).isEqualTo(TableSettings.DEFAULTS);
  }

  @Test
  void readsEachKindOfValue() throws IOException {
    Settings settings = read(FULL);

    assertThat(settings.port()).isEqualTo(9000);
    assertThat(settings.cacheSize()).isEqualTo(64 << 20);
    assertThat(settings.warehouses())
        .extracting(WarehouseSettings::name)
        .containsExactly("west", "east");
    WarehouseSettings west = settings.warehouses().get(0);
    assertThat(west.exclude()).extracting(Exclusion::text).containsExactly("scratch.*", "no");
    assertThat(west.storage().endpoint()).isEqualTo(URI.create("http://127.0.0.1:9000"));
    assertThat(west.refresh().poll()).isEqualTo(Duration.ofSeconds(30));
    TableSettings east = settings.warehouses().get(1).settingsOf("any.table");
    assertThat(east.gracePeriod()).isEqualTo(Duration.ofHours(1));
    assertThat(east.maxStaleness()).isEqualTo(Duration.ofMinutes(1));
    assertThat(east.maxCopySize()).isEqualTo(1_000_000_000);
    assertThat(settings.auth().clients().get("snowflake").secrets())
        .containsExactly("hunter2: [${KEY}]", "00123456");
    assertThat(settings.toString()).doesNotContain("hunter2", "kkkk");
  }

  @Test
  void tablesInheritTheirWarehousesKeysOneByOne() throws IOException {
    WarehouseSettings west = read(FULL).warehouses().get(0);

    TableSettings orders = west.settingsOf("sales.orders");
    assertThat(orders.copy()).isEqualTo(Copy.WHEN_NEEDED);
    assertThat(orders.excludeColumns()).isEqualTo(List.of("raw"));
    assertThat(orders.formatVersion()).isEqualTo(3);
    TableSettings top = west.settingsOf("default.top");
    assertThat(top.copy()).isEqualTo(Copy.NEVER);
    assertThat(top.partitionTimeZone()).isEqualTo(ZoneId.of("Asia/Tokyo"));
    assertThat(top.history()).isEqualTo(new History(100, 50, true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsFilesSavedOnWindows(Charset charset) throws IOException {
    byte[] saved = ("\uFEFF" + FULL.replace("\n", "\r\n")).getBytes(charset);

    assertThat(read(saved, Overrides.NONE)).isEqualTo(read(FULL));
  }

  @Test
  void tabsSeparateTokensAndStayInsideValues() throws IOException {
    assertThat(read(FULL.replace(": ", ":\t").replace("\n", "\t\n\t\n\t# note\t\n")))
        .isEqualTo(read(FULL));
    assertThat(
            read(MINIMAL + "# 🙂\nwritable: {database: 'jdbc:sqlite:a\tb'}\t").overlay().database())
        .isEqualTo("jdbc:sqlite:a\tb");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void namesTheLineOfAByteThatIsNoText(String newline) {
    byte[] saved = FULL.replace("\n", newline).getBytes(Charset.forName("windows-1252"));

    assertThatThrownBy(() -> read(saved, Overrides.NONE))
        .hasMessageContaining("line 5: a character is not UTF-8");
    assertThatThrownBy(() -> read(MINIMAL + "\u001a")).hasMessageContaining("line 2: a character");
  }

  @Test
  void sharesKeysThroughAnchors() throws IOException {
    Settings settings =
        read(
            """
            warehouses:
              a: &common {location: /a, copy: when-needed}
              b: {<<: *common, location: /b}
            """);

    assertThat(settings.warehouses().get(1).location()).isEqualTo("/b");
    assertThat(settings.warehouses().get(1).defaults().copy()).isEqualTo(Copy.WHEN_NEEDED);
  }

  @Test
  void flagsWinOverTheFile() throws IOException {
    Settings settings =
        read(
            FULL.getBytes(UTF_8),
            new Overrides(
                "::1", 0, "/meta", ZoneId.of("Europe/Paris"), Settings.LogFormat.JSON, true));

    assertThat(settings.host()).isEqualTo("::1");
    assertThat(settings.port()).isZero();
    assertThat(settings.logFormat()).isEqualTo(Settings.LogFormat.JSON);
    assertThat(settings.overlay()).isEqualTo(OverlaySettings.DEFAULTS);
    assertThat(settings.warehouses()).allMatch(each -> "/meta".equals(each.metadataRoot()));
    assertThat(settings.warehouses())
        .extracting(each -> each.defaults().partitionTimeZone())
        .containsOnly(ZoneId.of("Europe/Paris"));
  }

  @Test
  void aSectionCanBeTurnedOnOrOff() throws IOException {
    assertThat(read(MINIMAL + "writable: true").overlay()).isEqualTo(OverlaySettings.DEFAULTS);
    assertThat(read(MINIMAL + "writable: false").overlay()).isNull();
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          warehouses:;  a:;    locaton: /x             | line 3: unknown key 'locaton'; the nearest known key is 'location'
          warehouses:;  a:;    location: /x;    maxStaleness: 1m | line 4: unknown key 'maxStaleness'; the nearest known key is 'max-staleness'
          warehouses:;  a: {location: /x};  b: {}      | line 3: warehouse 'b' needs a location
          warehouses:;  a: {location: /x};  a: {}      | line 3: 'a' is already set on line 2
          warehouses:;  a.b: {location: /x}            | line 2: a warehouse's name must be
          warehouses:;  config: {location: /x}         | line 2: a warehouse cannot be named 'config'
          warehouses:;  a:;    location: /x;    copy: yes | line 4: copy must be one of never, when-needed, for-field-ids
          warehouses:;  a:;    location: /x;    format-version: 1 | line 4: format-version must be 2 or 3
          warehouses:;  a:;    location: /x;    grace-period: 24 | line 4: grace-period must be a duration
          warehouses:;  a:;    location: /x;    history: {keep: 0} | line 4: keep must be 1 or more
          warehouses:;  a:;    location: /x;    tables:;      t: {};      default.t: {} | line 6: table 'default.t' is listed twice
          warehouses:;  a: {location: [/x, /y]}        | line 2: location must be text
          warehouses:;  a: /x                          | line 2: a must hold 'key: value' pairs
          warehouses:;  a: {location: "${LAKE}"}       | line 2: the environment variable LAKE is not set
          warehouses:;  a: {location: "${LAKE:-/x}"}   | line 2: write ${NAME} to read the environment
          warehouses: {a: {location: /x}};port: 70000  | line 2: port must be from 0 to 65535
          warehouses: {a: {location: /x}};auth:        | line 2: auth needs 'clients' or 'oidc'
          warehouses: {a: {location: /x}};tls: {key: k} | line 2: tls needs both certificate and key
          warehouses: {a: {location: /x};port: 1       | line 2: not valid YAML
          warehouses:;  a:;    location: /x;    exclude:;      - ok;      - scratch/* | line 6: exclude has 'scratch/*', which can match no name
          warehouses:;  a:;    location: /x;    exclude: ['.*_tmp'] | line 4: exclude has '.*_tmp'
          warehouses:;  a:;    location: /x;    exclude: 'a\\.b' | line 4: exclude has
          warehouses:;  a:;    location: /x;    exclude-columns: [''] | line 4: each of exclude-columns must have a value
          warehouses:;  a:;    location: /x;    tables:;      sales.*: {exclude-columns: ssn} | line 5: 'sales.*' is not one table's name
          warehouses:;  a:;    location: /x;    tables:;      sales/t: {exclude-columns: ssn} | line 5: 'sales/t' is not one table's name
          warehouses:;  a:;    location: /x;    metadata-root: ' ' | line 4: a location must not be empty
          warehouses:;  a:;    location: /x;    refresh:;      poll: 1m;      idle-poll: 1s | line 6: idle-poll must be
          warehouses:;  a:;    location: /x;    vending:;      external-id: x;      lifetime: 1s | line 6: lifetime must be
          warehouses:;  a:;\tlocation: /x              | line 3: not valid YAML
          port:\u00a01;host: x                         | line 1: not valid YAML: a no-break space
          port: 1                                      | line 1: warehouses must name at least one
          ~# nothing~                                  | the file is empty
          """)
  void namesTheLineOfAMistake(String lines, String message) {
    assertThatThrownBy(() -> read(lines.replace(';', '\n')))
        .isInstanceOf(SettingsException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "writable: {password:hunter2}",
        "writable: {password: \"hunter2}",
        "writable: {password: [hunter2]}",
        "writable: {password: *hunter2}",
        "writable: hunter2",
        "port: ${SECRET}"
      })
  void mistakesDoNotQuoteSecrets(String line) {
    assertThatThrownBy(() -> read(MINIMAL + line))
        .isInstanceOf(SettingsException.class)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void saysWhenTheFileIsMissing() {
    assertThatThrownBy(() -> SettingsFile.read(Path.of("absent.yaml"), Map.of(), Overrides.NONE))
        .hasMessage("absent.yaml: no such file");
  }

  @Property(seed = "3", tries = 200)
  void theEnvironmentsTextArrivesUnchanged(@ForAll @NotEmpty String value) {
    assertThat(Scalars.expand("$${A}${A}$", Map.of("A", value), new InputFiles()))
        .isEqualTo("${A}" + value + "$");
  }
}

package io.deltaberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.deltaberg.concurrent.Futures;
import io.deltaberg.directory.unity.FakeUnity;
import io.deltaberg.publish.ManagedTestTable;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.table.TableRefusedException;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table is served as {@code db.t}, and its catalog then renames it. */
class RenamedTableTest extends CatalogFixture {
  private final FakeUnity unity = new FakeUnity();

  @BeforeEach
  void createTable() throws IOException {
    Path folder = lake.resolve("t");
    ManagedTestTable table = new ManagedTestTable(folder, unity.add("db.t", "file://" + folder));
    table.write(0, table.partitionedByTime());
  }

  @AfterEach
  void stopUnity() {
    unity.close();
  }

  /** By a server that has just started. */
  private Publication load(String table, String keys) throws IOException {
    Warehouse warehouse =
        openFile(
            """
            warehouses:
              lake:
                catalog: {type: unity, uri: '%s', name: main}
                allowed-locations: ['${HOME}/lake']
                metadata-root: '${HOME}/iceberg'
                partition-time-zone: UTC
                %s
            """
                .formatted(unity.uri(), keys));
    return Futures.join(warehouse.loadAsync(name(table))).publication();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tables: {db.t: {exclude-columns: [person.ssn]}}          | db.old  | hid person.ssn
          namespaces: {db: {exclude-columns: [person, absent]}}    | other.t | hid person
          tables: {db.t: {partition-time-zone: America/New_York}}  | db.old  | was America/New_York
          """)
  void aLostSettingRefusesItUntilTheRemedyIsPasted(String keys, String renamed, String cause)
      throws IOException {
    Publication before = load("db.t", keys);
    unity.rename("db.t", renamed);

    TableRefusedException refusal =
        catchThrowableOfType(TableRefusedException.class, () -> load(renamed, keys));

    assertThat(refusal.reason()).endsWith(cause);
    Publication after = load(renamed, refusal.remedy().split("`")[1]);
    assertThat(after.table().uuid()).isEqualTo(before.table().uuid());
    assertThat(after.table().schema().asStruct()).isEqualTo(before.table().schema().asStruct());
  }

  @Test
  void aPurgeGivesTheSettingUp() throws IOException {
    load("db.t", "tables: {db.t: {exclude-columns: [person]}}");
    unity.rename("db.t", "db.u");
    assertThatThrownBy(() -> load("db.u", "")).isInstanceOf(TableRefusedException.class);

    FileUtils.deleteDirectory(home.resolve("iceberg").toFile());

    assertThat(load("db.u", "").table().schema().findField("person")).isNotNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          exclude-columns: [person.ssn] | db.u | exclude-columns: [PERSON] | false
          exclude-columns: [absent]     | db.u | copy: never               | true
          exclude-columns: [person.ssn] | db.t | copy: never               | true
          """)
  void whatTheRenameDoesNotUncoverIsServed(
      String before, String renamed, String after, boolean showsSsn) throws IOException {
    load("db.t", before);
    unity.rename("db.t", renamed);

    assertThat(load(renamed, after).table().schema().findField("person.ssn") != null)
        .isEqualTo(showsSsn);
  }
}

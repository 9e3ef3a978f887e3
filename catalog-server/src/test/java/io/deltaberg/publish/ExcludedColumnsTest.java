package io.deltaberg.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.config.TableSettings;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableRefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExcludedColumnsTest {
  @TempDir Path folder;

  private List<String> columnsServedWith(String key) throws IOException {
    return columnsServedWith(key, "");
  }

  private List<String> columnsServedWith(String key, String moreFields) throws IOException {
    String fields =
        Stream.of("ssn", "dob", "café", "a, b")
            .map(",{\"name\":\"%s\",\"type\":\"long\",\"nullable\":true}"::formatted)
            .collect(Collectors.joining());
    TestTable table = new TestTable(folder.resolve("t"));
    table.commit(TestTable.PROTOCOL, TestTable.metadata("first", "long", fields + moreFields));
    Path file =
        Files.writeString(
            folder.resolve("s.yaml"), "warehouses:\n lake:\n  location: /x\n  " + key);
    TableSettings settings =
        SettingsFile.read(file, Map.of(), Overrides.NONE).warehouses().get(0).settingsOf("a.t");
    return new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED)
            .publish(table.source(new LocalStorage(), settings), null)
            .metadata()
            .schema()
            .columns()
            .stream()
            .map(Types.NestedField::name)
            .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ssn, dob",
        "other; ssn",
        "ssn dob",
        "[ssn\u00a0]",
        "[\u200bssn]",
        "[“ssn”]",
        "['`ssn`']",
        "[cafe\u0301]",
        "[ss*]"
      })
  void anEntryThatJustMissesAColumnRefusesTheTable(String entries) {
    assertThatThrownBy(() -> columnsServedWith("exclude-columns: " + entries))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContainingAll("line 4 of the settings", "resembles");
  }

  @Test
  void aTablesOwnEntryMustNameAColumn() {
    assertThatThrownBy(() -> columnsServedWith("tables:\n   a.t: {exclude-columns: [snn]}"))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("line 5 of the settings has 'snn', which names none of its columns");
  }

  @Test
  void aRemedyKeepsTheColumnsThatTheWarehouseExcludes() {
    String odd = ",{\"name\":\"span\",\"type\":\"teleport\",\"nullable\":true}";

    assertThatThrownBy(() -> columnsServedWith("exclude-columns: [salary, ssn]", odd))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("{exclude-columns: [ssn, span]}");
  }

  @Test
  void aWarehousesEntryNeedNotAndCaseDoesNotCount() throws IOException {
    assertThat(columnsServedWith("exclude-columns: [SSN, 'a, b', salary, patient id]"))
        .containsExactly("id", "dob", "café");
  }
}

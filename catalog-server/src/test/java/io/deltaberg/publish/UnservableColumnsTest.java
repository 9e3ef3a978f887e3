package io.deltaberg.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.SettingsFile;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The setting {@code unservable-columns}. */
class UnservableColumnsTest {
  private static final String FIELD = ",{\"name\":\"%s\",\"type\":\"%s\",\"nullable\":true}";

  @TempDir Path folder;
  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
  private TestTable table;

  @BeforeEach
  void create() throws IOException {
    table = new TestTable(folder.resolve("t"));
    table.create(table.file("a", 1));
  }

  @Test
  void eachKindOfColumnIsLeftOutAndStaysOut() throws IOException {
    Publication first = publish("exclude", null);
    String fields =
        FIELD.formatted("v", "variant")
            + FIELD.formatted("g", "interval")
            + FIELD.formatted("code", "long")
            + FIELD.formatted("fine", "long");
    table.commit(
        TestTable.metadata("first", "long", fields),
        table.fileOf("b", "optional int64 id; optional binary code (STRING);", 2));
    assertThatThrownBy(() -> publisher.publish(table.source(), first))
        .isInstanceOf(TableRefusedException.class);

    publish("exclude", first);
    table.commit(table.file("c", 3));
    Publication last = publish("exclude", null);

    assertThat(last.metadata().schema().columns())
        .map(Types.NestedField::name)
        .containsExactly("id", "fine");
    assertThat(TestTable.rows(last)).containsExactly(1L, 2L, 3L);
    assertThat(last.table().source().leftOut())
        .containsOnlyKeys("code", "g", "v")
        .containsEntry("code", "has a stored type that does not fit the schema");
    assertThat(last.table().uuid()).isEqualTo(first.table().uuid());
    assertThat(publisher.inspect(source("exclude")).leftOut())
        .isEqualTo(last.table().source().leftOut());
    assertThat(publisher.verify(source("exclude")).faults()).isEmpty();
    assertThatThrownBy(() -> publish("refuse", null)).isInstanceOf(TableRefusedException.class);
  }

  @Test
  void aServedColumnLeavesWithABadFileAndReturnsOnceThatIsGone() throws IOException {
    table.commit(TestTable.metadata("first", "long", FIELD.formatted("code", "long")));
    Publication publication = publish("exclude", null);
    table.commit(table.fileOf("b", "optional int64 id; optional binary code (STRING);", 2));
    publication = publish("exclude", publication);
    assertThat(publication.metadata().schema().findField("code")).isNull();
    assertThat(TestTable.rows(publication)).containsExactly(1L, 2L);

    table.commit(TestTable.remove("b"));
    assertThat(publisher.verify(source("exclude")).faults()).isEmpty();

    assertThat(publish("exclude", null).metadata().schema().findField("code")).isNotNull();
  }

  @Test
  void aTableWithNoServableColumnIsStillRefused() throws IOException {
    table.commit(TestTable.metadata("first", "boolean"));

    assertThatThrownBy(() -> publish("exclude", null))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContainingAll("no column to serve", "unservable-columns");
  }

  private Publication publish(String mode, Publication cached) throws IOException {
    return publisher.publish(source(mode), cached);
  }

  private TableSource source(String mode) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("s.yaml"),
            "warehouses: {lake: {location: /x, unservable-columns: %s}}".formatted(mode));
    return table.source(
        new LocalStorage(),
        SettingsFile.read(file, Map.of(), Overrides.NONE).warehouses().get(0).defaults());
  }
}

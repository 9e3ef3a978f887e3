package io.deltaberg.publish;

import static io.deltaberg.publish.TestTable.metadata;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings.Copy;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes to a published table's columns that bear on files and ids which it already has. */
class ColumnChangesTest {
  private static final String DEFAULT_42 =
      ",{\"name\":\"c\",\"type\":\"long\",\"metadata\":{\"EXISTS_DEFAULT\":\"42L\"}}";

  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
  private TestTable table;

  @BeforeEach
  void makeFolder(@TempDir Path folder) {
    table = new TestTable(folder);
  }

  @Test
  void aNewDefaultAppliesToFilesThatArePublished() throws IOException {
    table.create(table.file("old", 1));
    Publication before = publisher.publish(table.source(), null);
    table.commit(metadata("first", "long", DEFAULT_42));

    assertThatThrownBy(() -> publisher.publish(table.source(), before))
        .hasMessageContaining("c has a default")
        .hasMessageContaining("copy: when-needed");

    TableSource copying =
        table.source(new LocalStorage(), TestTable.settings(null, Copy.WHEN_NEEDED, 10));
    assertThat(IcebergGenerics.read(TestTable.open(publisher.publish(copying, null))).build())
        .extracting(row -> row.getField("c"))
        .containsExactly(42L);
  }

  @Test
  void aDefaultCostsNoHistoryIfTheFilesThatLackItAreGone() throws IOException {
    table.create(table.file("old", 1));
    table.commit(metadata("first", "long", DEFAULT_42), TestTable.remove("old"));

    Publication publication = publisher.publish(table.source(), null);

    assertThat(TestTable.rows(publication, 0)).containsExactly(1L);
  }

  @Test
  void aPartitionColumnOfAnotherTypeIsANewFieldAndANewPartitionField() throws IOException {
    table.commit(TestTable.PROTOCOL, partitionedBy("integer"));
    Publication before = publisher.publish(table.source(), null);
    table.commit(partitionedBy("string"));

    TableMetadata after = publisher.publish(table.source(), before).metadata();

    assertThat(after.uuid()).isEqualTo(before.metadata().uuid());
    assertThat(after.schema().asStruct())
        .hasToString("struct<1: id: optional long, 3: p: optional string>");
    assertThat(after.spec().fields()).singleElement().hasToString("1001: p: identity(3)");
  }

  private static String partitionedBy(String type) {
    return metadata("first", "long", ",{\"name\":\"p\",\"type\":\"%s\"}".formatted(type))
        .replace("\"configuration\"", "\"partitionColumns\":[\"p\"],\"configuration\"");
  }

  @Test
  void aFileThatOnlySomeReadersFailOnIsServedWithAWarning() throws IOException {
    table.create(table.fileOf("f", "optional int64 id; optional int32 stray (UINT_8);", 1));

    Inspection inspection = publisher.inspect(table.source());

    assertThat(inspection.refusal()).isNull();
    assertThat(inspection.warnings())
        .singleElement()
        .asString()
        .contains("stray (INTEGER(8,false))", "copy: when-needed");
  }
}

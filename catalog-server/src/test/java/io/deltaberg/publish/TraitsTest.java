package io.deltaberg.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which traits a table's publication records, and for how long. */
class TraitsTest {
  private static final String TIME = column("time", "\"timestamp\"");
  private static final String ITEMS =
      column(
          "items",
          """
      {"type":"array","containsNull":true,"elementType":{"type":"struct","fields":[{"name":"n","type":"long","nullable":true}]}}""");

  @TempDir Path folder;
  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
  private TestTable table;
  private Publication publication;

  @BeforeEach
  void start() {
    table = new TestTable(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "integer"        | 7          | ABSENT_PARTITION_COLUMN
      "integer"        | ''         |
      "integer"        | 0          | ABSENT_PARTITION_COLUMN ABSENT_ZERO_PARTITION
      "boolean"        | false      | ABSENT_PARTITION_COLUMN ABSENT_ZERO_PARTITION
      "date"           | 1970-01-01 | ABSENT_PARTITION_COLUMN ABSENT_ZERO_PARTITION
      "decimal(5,2)"   | 0.00       | ABSENT_PARTITION_COLUMN ABSENT_ZERO_PARTITION DECIMAL
      "string"         | 0          | ABSENT_PARTITION_COLUMN
      "double"         | 0.5        | ABSENT_PARTITION_COLUMN
      "double"         | 9.9        | ABSENT_PARTITION_COLUMN INEXACT_DOUBLE_PARTITION
      "decimal(20,0)"  | 5          | ABSENT_PARTITION_COLUMN WIDE_DECIMAL_BOUNDS DECIMAL
          "date"           | 2299-12-31 | ABSENT_PARTITION_COLUMN
          "date"           | 2300-01-01 | ABSENT_PARTITION_COLUMN FAR_DATE
      """)
  void partitionValuesDecide(String type, String value, String traits) throws IOException {
    table.commit(
        TestTable.PROTOCOL,
        TestTable.partitioned(TestTable.metadata("t", "long", column("p", type)), "p"),
        inPartition("a", value));

    assertThat(publish().keySet())
        .filteredOn(trait -> trait != Trait.NO_FIELD_IDS)
        .map(Trait::name)
        .containsExactly(traits == null ? new String[0] : traits.split(" "));
  }

  @ParameterizedTest
  @CsvSource({
    "2024-05-01T00:00:00Z, true, false", "2024-05-01T00:00:00Z, false, false",
    "2262-04-11T23:47:16Z, false, false", "2262-04-11T23:47:17Z, false, true",
    "9999-12-31T00:00:00Z, true, true", "9999-12-31T00:00:00Z, false, true",
    "1677-09-21T00:12:44Z, true, false", "1677-09-21T00:12:43Z, true, true"
  })
  void int96IsFarByItsBoundsOrElseByItsValues(Instant time, boolean logged, boolean far)
      throws IOException {
    table.commit(
        TestTable.PROTOCOL,
        TestTable.metadata("t", "long", TIME),
        table.int96File("a", time, logged));

    assertThat(publish()).containsKey(Trait.INT96);
    assertThat(publication.table().traits().containsKey(Trait.FAR_INT96)).isEqualTo(far);
  }

  @Test
  void int96PastTheBudgetOfScansIsTakenToBeFar() throws IOException {
    String first = table.int96File("f0", Instant.parse("2024-05-01T00:00:00Z"), false);
    List<String> actions =
        new ArrayList<>(List.of(TestTable.PROTOCOL, TestTable.metadata("t", "long", TIME), first));
    for (int i = 1; i <= 2_000; i++) {
      Files.copy(folder.resolve("f0"), folder.resolve("f" + i));
      actions.add(first.replace("\"f0\"", "\"f%d\"".formatted(i)));
    }
    table.commit(actions.toArray(String[]::new));

    assertThat(publish()).containsKey(Trait.FAR_INT96);
  }

  @ParameterizedTest
  @CsvSource({
    "full, false, false",
    "empty, false, false",
    "null member, false, false",
    "null element, false, true",
    "null, true, true"
  })
  void onlyANullListOrStructCounts(String list, boolean nullList, boolean nullNested)
      throws IOException {
    String add =
        table.rowFile(
            "a",
            "optional int64 id; optional group items (LIST) { repeated group list { optional group element { optional int64 n; } } }",
            row -> {
              switch (list) {
                case "full" ->
                    row.addGroup("items").addGroup("list").addGroup("element").add("n", 1L);
                case "null member" -> row.addGroup("items").addGroup("list").addGroup("element");
                case "null element" -> row.addGroup("items").addGroup("list");
                case "empty" -> row.addGroup("items");
                default -> {}
              }
            },
            "");
    table.commit(TestTable.PROTOCOL, TestTable.metadata("t", "long", ITEMS), add);

    Map<Trait, TraitExtent> traits = publish();

    assertThat(traits.containsKey(Trait.NULL_COLLECTION_OF_STRUCTS)).isEqualTo(nullList);
    assertThat(traits.containsKey(Trait.NULL_NESTED)).isEqualTo(nullNested);
  }

  @Test
  void aListAddedLaterIsNullInOlderFiles() throws IOException {
    table.create(table.file("a", 1));
    assertThat(publish()).doesNotContainKey(Trait.NULL_NESTED);
    table.commit(TestTable.metadata("first", "long", ITEMS));

    assertThat(publish()).containsKey(Trait.NULL_NESTED);
    publisher.verify(table.source());
    assertThat(publisher.publish(table.source(), null).table().traits())
        .containsKey(Trait.NULL_NESTED);
  }

  @ParameterizedTest
  @CsvSource({"1, N, false", "2, n, false", "2, N, true"})
  void anotherNameInFilesCountsOnlyInAListOfLists(int depth, String stored, boolean found)
      throws IOException {
    String type = "{\"type\":\"struct\",\"fields\":[{\"name\":\"n\",\"type\":\"long\"}]}";
    String field = "optional group %s { optional int64 " + stored + "; }";
    for (int level = 0; level < depth; level++) {
      type = "{\"type\":\"array\",\"elementType\":" + type + "}";
      field =
          "optional group %s (LIST) { repeated group list { " + field.formatted("element") + " } }";
    }
    String add =
        table.rowFile(
            "a",
            "optional int64 id; " + field.formatted("items"),
            row -> row.addGroup("items"),
            "");
    table.commit(TestTable.PROTOCOL, TestTable.metadata("t", "long", column("items", type)), add);

    assertThat(publish().containsKey(Trait.RENAMED_IN_NESTED_COLLECTION)).isEqualTo(found);
    table.commit(table.file("b", 1));
    TraitExtent later = publish().get(Trait.RENAMED_IN_NESTED_COLLECTION);
    assertThat(later != null && later.isCurrent()).isEqualTo(found);
  }

  @Test
  void portableCopiesTakeTheTraitsOfFilesAway() throws IOException {
    table.commit(
        TestTable.PROTOCOL,
        TestTable.partitioned(
            TestTable.metadata("t", "long", TIME + column("p", "\"integer\"")), "p"),
        TestTable.inPartition(
            table.int96File("a", Instant.parse("9999-12-31T00:00:00Z"), false), "p", "0"));
    assertThat(publish())
        .containsKeys(Trait.FAR_INT96, Trait.ABSENT_ZERO_PARTITION, Trait.NO_FIELD_IDS);

    TableSource portable =
        table.source(new LocalStorage(), TestTable.settings(null, TableSettings.Copy.PORTABLE, 10));

    assertThat(publisher.publish(portable, null).table().traits()).isEmpty();
  }

  @Test
  void aTraitEndsWithItsLastFileAndIsForgottenWithItsLastSnapshot() throws IOException {
    TableSource source =
        table.source(new LocalStorage(), TestTable.settings(null, TableSettings.Copy.NEVER, 2));
    createPartitioned(inPartition("a", "0"), inPartition("b", "0"));
    List<Long> goneAt = new ArrayList<>();

    for (String action :
        List.of(
            inPartition("c", "1"),
            TestTable.remove("a"),
            TestTable.remove("b"),
            inPartition("d", "2"))) {
      table.commit(action);
      // Without the cached publication, all that is carried comes from storage.
      TraitExtent extent =
          publisher.publish(source, null).table().traits().get(Trait.ABSENT_ZERO_PARTITION);
      goneAt.add(extent == null ? null : extent.goneAt());
    }

    assertThat(goneAt).containsExactly(TraitExtent.CURRENT, TraitExtent.CURRENT, 3L, null);
  }

  @Test
  void aTraitOfManyFilesEndsAtARebuildWhichVerifyBringsAbout() throws IOException {
    List<String> names = IntStream.range(0, 20).mapToObj(i -> "f" + i).toList();
    List<String> adds = new ArrayList<>();
    for (String name : names) {
      adds.add(inPartition(name, "0"));
    }
    createPartitioned(String.join("\n", adds));
    publish();
    table.commit(names.stream().map(TestTable::remove).toArray(String[]::new));
    assertThat(publish().get(Trait.ABSENT_ZERO_PARTITION).isCurrent()).isTrue();

    assertThat(publisher.verify(table.source()).faults()).isEmpty();

    assertThat(
            publisher
                .publish(table.source(), null)
                .table()
                .traits()
                .get(Trait.ABSENT_ZERO_PARTITION)
                .goneAt())
        .isEqualTo(1);
  }

  @Test
  void aColumnAddedLaterIsUncountedInCarriedEntriesUntilARebuild() throws IOException {
    table.create(table.file("a", 1));
    assertThat(publish()).doesNotContainKey(Trait.UNCOUNTED_NULLS);
    table.commit(TestTable.metadata("first", "long", TIME));
    assertThat(publish()).containsKey(Trait.UNCOUNTED_NULLS);

    publisher.verify(table.source());

    assertThat(publisher.publish(table.source(), null).table().traits())
        .doesNotContainKey(Trait.UNCOUNTED_NULLS);
  }

  private void createPartitioned(String... adds) throws IOException {
    table.commit(
        TestTable.PROTOCOL,
        TestTable.partitioned(TestTable.metadata("t", "long", column("p", "\"integer\"")), "p"),
        String.join("\n", adds));
  }

  private String inPartition(String name, String value) throws IOException {
    return TestTable.inPartition(table.file(name, 1), "p", value);
  }

  private Map<Trait, TraitExtent> publish() {
    publication = publisher.publish(table.source(), publication);
    return publication.table().traits();
  }

  private static String column(String name, String type) {
    return ",{\"name\":\"%s\",\"type\":%s,\"nullable\":true}".formatted(name, type);
  }
}

package io.deltaberg.publish;

import static io.deltaberg.publish.TestTable.metadata;
import static io.deltaberg.publish.TestTable.remove;
import static io.deltaberg.publish.TestTable.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.deltaberg.catalog.WatchedStorage;
import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings;
import io.deltaberg.config.TableSettings.Copy;
import io.deltaberg.publish.facts.FactCompaction;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each data file is opened once, and none is served before it has been. */
class FooterReadsTest {
  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);

  /** The names of the data files that were opened. */
  private final Multiset<String> opened = ConcurrentHashMultiset.create();

  /** The storage methods that were called on the facts. */
  private final Multiset<String> factCalls = ConcurrentHashMultiset.create();

  private Consumer<String> beforeCall = location -> {};
  private TestTable table;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    table = new TestTable(folder.resolve("t"));
  }

  private TableSource source(TableSettings settings) {
    WatchedStorage counted = new WatchedStorage(new LocalStorage());
    counted.beforeEachCall(
        call -> {
          String[] verbAndLocation = call.split(" ", 2);
          String location = verbAndLocation[1];
          beforeCall.accept(location);
          if (location.contains("/_deltaberg/facts")) {
            factCalls.add(verbAndLocation[0]);
          } else if (!location.contains("/_delta") && call.startsWith("open ")) {
            opened.add(location.substring(location.lastIndexOf('/') + 1));
          }
        });
    return table.source(counted, settings);
  }

  private TableSource source() {
    return source(TableSettings.DEFAULTS);
  }

  /** Files named f0, f1 and so on, each with the one id 7. */
  private String files(int count) throws IOException {
    List<String> adds = new ArrayList<>(List.of(table.file("f0", 7)));
    for (int i = 1; i < count; i++) {
      Files.copy(table.folder.resolve("f0"), table.folder.resolve("f" + i));
      adds.add(table.add("f" + i, 1, 7, 7));
    }
    return String.join("\n", adds);
  }

  private List<Path> segments() throws IOException {
    try (Stream<Path> files = Files.list(table.folder.resolve("_deltaberg/facts"))) {
      return files.toList();
    }
  }

  /** Publishes with nothing left of earlier work but the facts. */
  private Publication publishFromFacts() throws IOException {
    PathUtils.deleteDirectory(table.folder.resolve("_deltaberg/metadata"));
    opened.clear();
    return publisher.publish(source(), null);
  }

  @Test
  void aKillARestartASchemaChangeAndARebuildReopenNothingThatWasStored() throws IOException {
    table.create(files(700));
    AtomicBoolean killed = new AtomicBoolean();
    // The process dies as its first segment, of 256 files, is stored.
    beforeCall =
        location -> {
          if (location.endsWith(".facts") ? killed.getAndSet(true) : killed.get()) {
            throw new StorageException("Killed", null);
          }
        };
    assertThatThrownBy(() -> publisher.publish(source(), null)).hasMessage("Killed");
    Set<String> beforeTheKill = Set.copyOf(opened);
    beforeCall = location -> {};
    opened.clear();

    publisher.publish(source(), null);
    assertThat(opened).hasSize(700 - 256).doesNotHaveDuplicates();
    assertThat(Stream.concat(beforeTheKill.stream(), opened.stream()).distinct()).hasSize(700);
    opened.clear();

    table.commit(table.file("new", 8));
    Publication restarted = publisher.publish(source(), null);
    table.commit(metadata("first", "long", ",{\"name\":\"more\",\"type\":\"string\"}"));
    publisher.publish(source(), restarted);
    Publication rebuilt = publisher.publish(source(TestTable.settings(3, Copy.NEVER, 10)), null);

    assertThat(opened).containsExactly("new");
    assertThat(rebuilt.metadata().formatVersion()).isEqualTo(3);
    assertThat(rebuilt.metadata().currentSnapshot().summary())
        .containsEntry("total-records", "701");
  }

  @Test
  void storedFactsAreJudgedAgainUnderANewSchema() throws IOException {
    table.commit(
        TestTable.PROTOCOL, metadata("first", "integer"), table.typedFile("a", "int32", 1));
    Publication narrow = publisher.publish(source(), null);
    table.commit(metadata("first", "double"));

    assertThatThrownBy(() -> publisher.publish(source(), narrow))
        .isInstanceOf(TableRefusedException.class)
        .hasMessageContaining("misread 1 of its data files");
    assertThat(opened).containsExactly("a");
  }

  @Test
  void aRefusalKeepsItsWorkAndCountsEveryFile() throws IOException {
    table.create(files(150), table.fileOf("odd", "optional int64 id = 99;", 1));

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> publisher.publish(source(), null))
          .hasMessageContaining("misread 1 of its data files, such as odd");
    }
    assertThat(opened).hasSize(151).doesNotHaveDuplicates();
  }

  @Test
  void aSmallCatchUpReadsNoFactsAndADeleteReopensNoFile() throws IOException {
    table.create(table.file("a", 1, 2, 3));
    Publication first = publisher.publish(source(), null);
    factCalls.clear();

    table.commit(files(10));
    Publication appended = publisher.publish(source(), first);
    assertThat(factCalls).containsExactly("put");

    table.commit(remove("a"), table.add("a", 3, 1, 3, 0));
    assertThat(rows(publisher.publish(source(), appended))).hasSize(12).doesNotContain(1L);
    assertThat(opened).hasSize(11).doesNotHaveDuplicates();
  }

  @Test
  void statisticsThatComeLaterAreCheckedToo() throws IOException {
    table.create(table.file("a", 1, 2, 3));
    publisher.publish(source(), null);
    table.commit(table.add("a", 3, 50, 60));

    Publication rebuilt = publishFromFacts();

    assertThat(
            rows(IcebergGenerics.read(TestTable.open(rebuilt)).where(Expressions.equal("id", 2L))))
        .containsExactly(2L);
  }

  @Test
  void aFileThatTakesAnothersNameInheritsNothing() throws IOException {
    table.create(table.fileOf("a", "optional int64 id = 1;", 1));
    long size = Files.size(table.folder.resolve("a"));
    publisher.publish(source(), null);
    Files.delete(table.folder.resolve("a"));
    table.commit(remove("a"));
    table.commit(
        table
            .fileOf("a", "optional int64 id = 2;", 1)
            .replace("\"size\"", "\"modificationTime\":5,\"size\""));

    assertThat(table.folder.resolve("a")).hasSize(size);
    assertThatThrownBy(this::publishFromFacts).hasMessageContaining("a field id that is not");
  }

  @Test
  void aDamagedSegmentIsOnlyLostWork() throws IOException {
    table.create(files(3));
    publisher.publish(source(), null);
    byte[] bytes = Files.readAllBytes(segments().get(0));
    bytes[bytes.length - 6] ^= 1;
    Files.write(segments().get(0), bytes);
    Files.writeString(segments().get(0).resolveSibling("empty-1.facts"), "");

    assertThat(rows(publishFromFacts())).containsExactly(7L, 7L, 7L);
    assertThat(opened).hasSize(3);
  }

  @Test
  void inspectWritesNothingAndVerifyTrustsNothing() throws IOException {
    table.create(table.fileOf("a", "optional int64 id = 1;", 1));
    assertThat(publisher.inspect(source()).refusal()).isNull();
    assertThat(table.folder.resolve("_deltaberg")).doesNotExist();

    publisher.publish(source(), null);
    Files.delete(table.folder.resolve("a"));
    table.fileOf("a", "optional int64 id = 2;", 1);

    assertThat(publisher.verify(source()).faults()).singleElement().asString().contains("misread");
    assertThatThrownBy(this::publishFromFacts).isInstanceOf(TableRefusedException.class);
  }

  @Test
  void reportsHowFarTheCheckIs() throws IOException {
    table.create(files(2));
    publisher.publish(source(), null);
    table.commit(table.file("last", 1));
    PathUtils.deleteDirectory(table.folder.resolve("_deltaberg/metadata"));
    TableSource source = source();
    Set<String> seen = ConcurrentHashMap.newKeySet();
    beforeCall =
        location -> {
          if (location.endsWith("/last")) {
            source.progress().describe().ifPresent(seen::add);
          }
        };

    publisher.publish(source, null);

    assertThat(seen).containsExactly("2 of 3 data files checked");
    assertThat(source.progress().describe()).isEmpty();
  }

  @Test
  void aMissingFileIsCheckedByTheFirstLoadAfterItAppears() throws IOException {
    table.create(table.file("a", 1), table.fileOf("odd", "optional int64 id = 99;", 2));
    Path away = Files.move(table.folder.resolve("odd"), table.folder.resolveSibling("away"));
    Publication published = publisher.publish(source(), null);
    assertThat(Publisher.isCurrent(source(), published)).isTrue();

    Files.move(away, table.folder.resolve("odd"));

    assertThat(Publisher.isCurrent(source(), published)).isFalse();
    assertThatThrownBy(() -> publisher.publish(source(), published))
        .hasMessageContaining("misread 1 of its data files, such as odd");
  }

  @Test
  void aMissingFileIsWatchedOrElseOutOfReach() throws IOException {
    table.create(files(20));
    byte[] content = Files.readAllBytes(table.folder.resolve("f0"));
    for (int i = 1; i < 20; i++) {
      Files.delete(table.folder.resolve("f" + i));
    }

    Publication published = publisher.publish(source(), null);
    for (int i = 1; i < 20; i++) {
      Files.write(table.folder.resolve("f" + i), content);
    }

    assertThat(published.table().source().missingFiles()).hasSize(16).startsWith("f1");
    assertThatThrownBy(() -> rows(published))
        .isInstanceOf(MissingFileException.class)
        .hasMessageContaining("/_deltaberg/missing/f1");
    table.commit(remove("f19"), remove("f1"));
    Publication next = publisher.publish(source(), published);
    assertThat(rows(next)).hasSize(18);
    assertThat(next.table().source().missingFiles()).isEmpty();
  }

  @Test
  void aVacuumedFileThatWouldNeedACopyOnlyShortensHistory() throws IOException {
    table.create(table.fileOf("odd", "optional int64 id = 99;", 1));
    assertThatThrownBy(() -> publisher.publish(source(), null)).hasMessageContaining("misread");
    table.commit(remove("odd"), table.file("b", 2));
    Files.delete(table.folder.resolve("odd"));

    Publication served =
        publisher.publish(source(TestTable.settings(null, Copy.WHEN_NEEDED, 10)), null);

    assertThat(TestTable.versions(served)).containsExactly(1L);
    assertThat(rows(served)).containsExactly(2L);
  }

  @Test
  void smallSegmentsAreMergedAndFactsOfGoneFilesDropped() throws IOException {
    TableSource source = source(TestTable.settings(null, Copy.NEVER, 2));
    table.create(table.file("f0", 0));
    Publication current = publisher.publish(source, null);
    for (int i = 1; i <= 17; i++) {
      table.commit(remove("f" + (i - 1)), table.file("f" + i, i));
      current = publisher.publish(source, current);
    }
    long now = System.currentTimeMillis();

    new FactCompaction(source, current).run(now);
    assertThat(segments()).singleElement().asString().endsWith("-18.facts");

    new FactCompaction(source, current).run(now + Duration.ofDays(2).toMillis());
    assertThat(segments()).singleElement().asString().endsWith("-2.facts");
    publishFromFacts();
    assertThat(opened).hasSize(16).doesNotContain("f16", "f17");
  }
}

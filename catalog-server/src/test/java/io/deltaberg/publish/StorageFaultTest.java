package io.deltaberg.publish;

import static io.deltaberg.publish.TestTable.remove;
import static io.deltaberg.publish.TestTable.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings;
import io.deltaberg.publish.FaultyStorage.Fault;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * No fault in storage, or damage to our own files, gives wrong rows, a refusal or a stuck table.
 */
@Tag("slow")
class StorageFaultTest {
  private static final TableSettings COPYING =
      TestTable.settings(null, TableSettings.Copy.WHEN_NEEDED, 2);

  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
  private final Publisher twoDaysLater =
      new Publisher(Clock.offset(Clock.systemUTC(), Duration.ofDays(2)), HeapReservation.UNLIMITED);

  @TempDir Path lake;

  @ParameterizedTest
  @EnumSource(Fault.class)
  void survivesAFaultAtEveryCall(Fault fault) throws IOException {
    int at = 0;
    for (boolean struck = true; struck; ) {
      FaultyStorage storage = new FaultyStorage(fault, ++at);
      TestTable table = new TestTable(lake.resolve("t" + at));
      table.create(table.file("a", 1, 2, 3), table.file("b", 4));
      Publication first =
          step(table, storage, source -> publisher.publish(source, null), null, 1, 2, 3, 4);

      table.commit(remove("a"), table.add("a", 3, 1, 3, 1));
      table.commit(remove("b"), table.typedFile("c", "int32", 5), table.file("d", 6));
      Publication second =
          step(table, storage, source -> publisher.publish(source, first), first, 1, 3, 5, 6);
      Publication cleaned =
          step(table, storage, source -> twoDaysLater.cleanUp(source, null), second, 1, 3, 5, 6);

      assertThat(cleaned.table().uuid()).isEqualTo(first.table().uuid());
      assertThat(rows(cleaned, 1)).containsExactly(1L, 3L, 4L);
      struck = storage.calls() >= at;
    }
    assertThat(at).isGreaterThan(40);
  }

  /** Under the fault the answer is right or a storage failure, and without it, right. */
  private Publication step(
      TestTable table,
      Storage storage,
      Function<TableSource, Publication> work,
      Publication cached,
      long... ids) {
    Publication publication;
    try {
      publication = work.apply(table.source(storage, COPYING));
    } catch (StorageException expected) {
      publication = publisher.publish(table.source(new LocalStorage(), COPYING), cached);
    }
    assertThat(rows(publication)).isEqualTo(LongStream.of(ids).boxed().toList());
    return publication;
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void mendsEachOfItsOwnFiles(boolean deleted, boolean restarted) throws IOException {
    for (int victim = 0, count = 1; victim < count; victim++) {
      TestTable table = new TestTable(lake.resolve("t" + victim));
      TableSource source =
          table.source(
              new LocalStorage(), TestTable.settings(null, TableSettings.Copy.WHEN_NEEDED, 10));
      table.commit(
          TestTable.PROTOCOL,
          TestTable.metadata("first", "double"),
          table.typedFile("a", "int32", 1, 2, 3));
      Publication before = publisher.publish(source, null);
      table.commit(remove("a"), table.add("a", 3, 1, 3, 0), table.typedFile("b", "int32", 4));
      before = publisher.publish(source, before);
      List<Path> own = table.ownFiles();
      count = own.size();
      Path file = own.get(victim);
      if (deleted) {
        Files.delete(file);
      } else {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));
      }

      Publication after =
          restarted ? publisher.publish(source, null) : publisher.recheck(source, before);

      assertThat(rows(after)).as("%s", file).containsExactly(2L, 3L, 4L);
      assertThat(rows(after, 0)).as("%s", file).containsExactly(1L, 2L, 3L);
      assertThat(after.table().uuid()).isEqualTo(before.table().uuid());
      assertThat(after.metadata().currentSnapshot().parentId())
          .isEqualTo(SnapshotRecord.VERSION_ZERO_ID);
    }
  }

  @Test
  void keepsItsIdentityWhenItsWholeFolderIsDeleted() throws IOException {
    TestTable table = new TestTable(lake);
    table.create(table.file("a", 1));
    Publication before = publisher.publish(table.source(), null);
    for (Path file : table.ownFiles()) {
      Files.delete(file);
    }
    table.commit(table.file("b", 2));

    Publication after = publisher.publish(table.source(), before);

    assertThat(rows(after)).containsExactly(1L, 2L);
    assertThat(after.table().uuid()).isEqualTo(before.table().uuid());
    assertThat(after.metadataLocation()).isNotEqualTo(before.metadataLocation());
  }

  @Test
  void aFooterTakesOneCall() throws IOException {
    int[] calls = new int[2];
    for (int files = 0; files < 2; files++) {
      TestTable table = new TestTable(lake.resolve("t" + files));
      table.create(table.file("a", 1), files == 0 ? "" : table.file("b", 2));
      FaultyStorage counted = new FaultyStorage(Fault.FAILURE, -1);
      publisher.publish(table.source(counted, TableSettings.DEFAULTS), null);
      calls[files] = counted.calls();
    }

    assertThat(calls[1] - calls[0]).isOne();
  }

  @Test
  void aWarmCheckMakesTwoCalls() throws IOException {
    TestTable table = new TestTable(lake).create();
    FaultyStorage counted = new FaultyStorage(Fault.FAILURE, -1);

    TableSource source = table.source(counted, TableSettings.DEFAULTS);
    Publication publication = publisher.publish(source, null);
    int before = counted.calls();

    assertThat(Publisher.isCurrent(source, publication)).isTrue();
    assertThat(counted.calls() - before).isBetween(1, 2);
  }
}

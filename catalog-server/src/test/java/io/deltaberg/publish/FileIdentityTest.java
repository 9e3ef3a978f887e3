package io.deltaberg.publish;

import static io.deltaberg.publish.TestTable.remove;
import static io.deltaberg.publish.TestTable.rows;
import static io.deltaberg.publish.TestTable.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings.Copy;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.local.LocalStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Delta tells files apart by the text of their paths, and manifests hold only locations. */
class FileIdentityTest {
  private final Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
  private TestTable table;
  private Copy copy = Copy.NEVER;

  @BeforeEach
  void nameTable(@TempDir Path folder) {
    table = new TestTable(folder);
  }

  private Publication publish(Publication cached) {
    return publisher.publish(
        table.source(new LocalStorage(), TestTable.settings(null, copy, 100)), cached);
  }

  /** File n holds the ids 2n and 2n + 1. A name is one of three spellings and maybe a vector. */
  private record Name(int file, int spelling, boolean deletesFirstRow) {}

  private String spelled(String action, Name name) {
    String plain = "f=" + name.file();
    List<String> spellings =
        List.of(plain, "f%3D" + name.file(), "file:" + table.folder.resolve(plain));
    return action.replace(plain, spellings.get(name.spelling()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void followsDeltaAcrossCatchUpsRestartsAndRebuilds(int seed) throws IOException {
    copy = seed % 2 == 0 ? Copy.WHEN_NEEDED : Copy.NEVER;
    Random random = new Random(seed);
    for (int file = 0; file < 2; file++) {
      table.file("f=" + file, 2L * file, 2L * file + 1);
    }
    table.create();
    List<Name> live = new ArrayList<>();
    Map<Long, List<Long>> expected = new HashMap<>(Map.of(0L, List.of()));
    Publication published = publish(null);
    for (long version = 1; version <= 15; version++) {
      List<String> actions = new ArrayList<>();
      for (int count = 1 + random.nextInt(3); count > 0; count--) {
        Name name =
            !live.isEmpty() && random.nextBoolean()
                ? live.get(random.nextInt(live.size()))
                : new Name(
                    random.nextInt(2), Math.max(0, random.nextInt(4) - 1), random.nextInt(3) == 0);
        int[] deleted = name.deletesFirstRow() ? new int[] {0} : new int[0];
        String path = "f=" + name.file();
        if (random.nextInt(5) < (live.remove(name) ? 1 : 4)) {
          live.add(name);
          actions.add(
              spelled(table.add(path, 2, 2L * name.file(), 2L * name.file() + 1, deleted), name));
        } else {
          actions.add(spelled(remove(path, deleted), name));
        }
      }
      table.commit(actions.toArray(String[]::new));
      Publication before = published;
      // Copies serve a file under several spellings, but not one spelling with two vectors.
      if (live.stream()
              .map(name -> List.of(name.file(), copy == Copy.NEVER ? 0 : name.spelling()))
              .distinct()
              .count()
          < live.size()) {
        assertThatThrownBy(() -> publish(before)).hasMessageContaining("in the table twice");
        continue;
      }
      expected.put(version, ids(live));
      switch (random.nextInt(5)) {
        case 0 -> {
          continue;
        }
        case 1 -> published = publish(null);
        case 2 -> {
          PathUtils.cleanDirectory(table.folder.resolve("_deltaberg/manifests"));
          PathUtils.cleanDirectory(table.folder.resolve("_deltaberg/metadata"));
          published = publish(null);
        }
        default -> published = publish(before);
      }
      assertThat(rows(published)).as("version %d", version).isEqualTo(ids(live));
    }
    for (long version : versions(published)) {
      assertThat(rows(published, version))
          .as("version %d", version)
          .isEqualTo(expected.get(version));
    }
  }

  private static List<Long> ids(List<Name> live) {
    List<Long> ids = new ArrayList<>();
    for (Name name : live) {
      if (!name.deletesFirstRow()) {
        ids.add(2L * name.file());
      }
      ids.add(2L * name.file() + 1);
    }
    Collections.sort(ids);
    return ids;
  }

  @Test
  void aFileThatOnlyChangesItsSpellingKeepsItsRowsAndItsHistory() throws IOException {
    String relative = table.file("f=0", 1, 2, 3);
    Name absolute = new Name(0, 2, false);
    table.create(relative);
    publish(null);
    table.commit(spelled(relative, absolute), remove("f=0"));
    publish(null);
    table.commit(remove("f=0"));
    publish(null);
    table.commit(relative, spelled(remove("f=0"), absolute));

    Publication restored = publish(null);

    assertThat(versions(restored)).containsExactly(0L, 1L, 2L, 3L);
    assertThat(versions(restored))
        .allSatisfy(version -> assertThat(rows(restored, version)).containsExactly(1L, 2L, 3L));
    assertThat(restored.table().current().spelling().isMixed()).isFalse();
  }

  @Test
  void aFileUnderTwoSpellingsIsReadTwiceFromACopy() throws IOException {
    String relative = table.file("f=0", 1, 2);
    table.create(relative, spelled(relative, new Name(0, 2, false)));
    assertThatThrownBy(() -> publish(null)).hasMessageContaining("copy: when-needed");

    copy = Copy.WHEN_NEEDED;
    Publication twice = publish(null);
    table.commit(table.add("f=0", 2, 1, 2, 0), remove("f=0"));
    Publication deleted = publish(twice);
    table.commit(remove("f=0", 0));
    Publication once = publish(deleted);

    assertThat(rows(once, 0)).containsExactly(1L, 1L, 2L, 2L);
    assertThat(rows(once, 1)).containsExactly(1L, 2L, 2L);
    assertThat(rows(once, 2)).containsExactly(1L, 2L);
  }

  @Test
  void aRemoveMustNameEvenAnEmptyVector() throws IOException {
    table.create(
        table
            .file("a", 1)
            .replace(
                "\"path\"",
                "\"deletionVector\":{\"storageType\":\"i\",\"cardinality\":0},\"path\""));
    Publication before = publish(null);
    table.commit(remove("a"));

    assertThat(rows(publish(before))).containsExactly(1L);
  }
}

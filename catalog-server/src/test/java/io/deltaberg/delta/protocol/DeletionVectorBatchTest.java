package io.deltaberg.delta.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.UnservableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeletionVectorBatchTest {
  private final Storage storage = new LocalStorage();
  private final Map<String, long[]> expected = new HashMap<>();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void readsEachVectorWhereverItLies(int seed) throws IOException {
    Random random = new Random(seed);
    List<AddFile> files = new ArrayList<>();
    for (String name : List.of("a", "b", "c")) {
      files.addAll(write(name, 100, random.nextInt(50_000), random));
    }
    Collections.shuffle(files, random);
    files = files.subList(0, 200);
    Map<String, long[]> read = new ConcurrentHashMap<>();

    DeletionVectorBatch.readAll(
        storage, new Parallel(), files, (file, rows) -> read.put(file.path(), rows.get()));

    assertThat(read)
        .hasSize(200)
        .allSatisfy((path, rows) -> assertThat(rows).isEqualTo(expected.get(path)));
  }

  @Test
  void neighboursShareACallAndACutSpoilsOnlyThoseBeyondIt() throws IOException {
    List<AddFile> files = write("a", 4, 0, new Random(1));
    Path stored = folder.resolve("a");
    Files.write(
        stored,
        Arrays.copyOf(Files.readAllBytes(stored), files.get(2).deletionVector().offset() + 9));
    List<DeletionVectorBatch> runs = DeletionVectorBatch.of(files);

    assertThat(runs).hasSize(1);
    DeletionVectorBatch.readAll(
        storage,
        new Parallel(),
        files,
        (file, rows) -> {
          if (files.indexOf(file) < 2) {
            assertThat(rows.get()).isEqualTo(expected.get(file.path()));
          } else {
            assertThatThrownBy(rows::get).isInstanceOf(UnservableException.class);
          }
        });
  }

  /** One file of vectors, with up to so many bytes of others after each. */
  private List<AddFile> write(String name, int count, int gap, Random random) throws IOException {
    String location = Locations.canonical(folder.resolve(name).toString());
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    stored.write(1);
    List<AddFile> files = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int[] rows = random.ints(1 + random.nextInt(50), 0, 1000).distinct().sorted().toArray();
      byte[] bytes = VectorBitmaps.encode(rows);
      CRC32 checksum = new CRC32();
      checksum.update(bytes);
      int size = bytes.length;
      DeletionVector vector =
          new DeletionVector(name + i, false, location, stored.size(), size, rows.length);
      stored.write(
          ByteBuffer.allocate(size + 8 + random.nextInt(gap + 1))
              .putInt(size)
              .put(bytes)
              .putInt((int) checksum.getValue())
              .array());
      files.add(
          new AddFile(
              name + i, Map.of(), vector, Spelling.USUAL, 1, 0, 1000, () -> new byte[0], false));
      expected.put(name + i, Arrays.stream(rows).asLongStream().toArray());
    }
    Files.write(folder.resolve(name), stored.toByteArray());
    return files;
  }
}

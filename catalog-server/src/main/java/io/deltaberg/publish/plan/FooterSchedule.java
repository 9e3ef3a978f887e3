package io.deltaberg.publish.plan;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.OpenSequence;
import io.deltaberg.table.TableSource;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Decides in what order, and how many at a time, a table's footers are read. Many reads at once
 * hide a store's latency. A local disk has none, and there as many threads would only starve the
 * compiler and other requests. A mount may be either, so it is timed.
 */
record FooterSchedule(TableSource table, AddedFiles added) {
  /** At 25 ms a call, this allows 5,000 footers a second, which is near S3's limit for a prefix. */
  private static final int AT_ONCE = 128;

  private static final int IN_TURN = 250;
  private static final int SORTED_TOGETHER = 32_000;
  private static final int TIMED_READS = 32;
  private static final long DISK_READ_NANOS = 2_000_000;

  /**
   * @param numbers of additions
   */
  void forEach(List<Integer> numbers, BiConsumer<Integer, OpenSequence> read) {
    Consumer<List<Integer>> readInARow =
        row -> {
          try (OpenSequence sequence = new OpenSequence()) {
            row.forEach(number -> read.accept(number, sequence));
          }
        };
    int timed = Locations.isLocal(table.location()) ? Math.min(numbers.size(), TIMED_READS) : 0;
    Parallel parallel = table.parallel();
    boolean isDisk =
        parallel
            .map(
                numbers.subList(0, timed),
                Parallel.MIXED,
                number -> {
                  long start = System.nanoTime();
                  readInARow.accept(List.of(number));
                  return System.nanoTime() - start < DISK_READ_NANOS;
                })
            .contains(true);
    List<Integer> rest = numbers.subList(timed, numbers.size());
    if (isDisk && rest.size() > IN_TURN) {
      parallel.mapInTurns(
          Lists.partition(byFolder(rest), IN_TURN),
          turn -> {
            readInARow.accept(turn);
            return turn;
          });
    } else {
      parallel.forEach(Lists.partition(rest, 1), isDisk ? Parallel.MIXED : AT_ONCE, readInARow);
    }
  }

  /**
   * A disk opens the files of one folder sooner in a row than in the log's scattered order. They
   * are sorted a stretch at a time, so that a stretch's actions stay in the processor's cache.
   */
  private List<Integer> byFolder(List<Integer> numbers) {
    long[] keys = new long[numbers.size()];
    Arrays.setAll(
        keys,
        i -> {
          String path = added.file(numbers.get(i)).path();
          long folder = path.substring(0, path.lastIndexOf('/') + 1).hashCode();
          return folder << Integer.SIZE | numbers.get(i);
        });
    for (int start = 0; start < keys.length; start += SORTED_TOGETHER) {
      Arrays.sort(keys, start, Math.min(keys.length, start + SORTED_TOGETHER));
    }
    return Ints.asList(Arrays.stream(keys).mapToInt(key -> (int) key).toArray());
  }
}

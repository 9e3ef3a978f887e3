package io.deltaberg.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.local.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.apache.commons.io.file.PathUtils;

/** However a version is reached, it is what replaying the commits from 0 gives. */
@Tag("slow")
class ReplayPropertyTest {
  private static final int LATEST = GeneratedLog.VERSIONS - 1;

  private final Storage storage = new LocalStorage();
  private Path table;
  private DeltaLog log;

  @BeforeTry
  void open() throws IOException {
    table = Files.createTempDirectory("replay");
    log = new DeltaLog(storage, new Parallel(), Locations.canonical(table.toString()));
  }

  @AfterTry
  void close() throws IOException {
    log.close();
    PathUtils.deleteDirectory(table);
  }

  @Property(seed = "1", tries = 25, shrinking = ShrinkingMode.OFF)
  void fromAnyCheckpoint(@ForAll long seed) throws IOException {
    GeneratedLog.write(table, seed);
    List<Map<String, String>> expected = fromZero();

    for (LogListing.Checkpoint checkpoint : log.listFrom(0).checkpointsFor(LATEST)) {
      // With no earlier commit and no other checkpoint, there is nothing else to fall back on.
      LogListing only =
          listing(
              file ->
                  checkpoint.parts().contains(file)
                      || (isCommit(file) && version(file) > checkpoint.version()));
      Map<String, String> state = new TreeMap<>();
      for (LogDiff change : log.readHistory(only, checkpoint.version(), version -> true, -1)) {
        assertThat(apply(change, state)).isEqualTo(expected.get((int) change.version()));
      }
      assertThat(state).isEqualTo(expected.get(LATEST));
    }
  }

  @Property(seed = "2", tries = 50, shrinking = ShrinkingMode.OFF)
  void inAnySteps(
      @ForAll long seed, @ForAll @IntRange(max = LATEST - 1) int base, @ForAll long stops)
      throws IOException {
    GeneratedLog.write(table, seed);
    List<Map<String, String>> expected = fromZero();
    BitSet wanted = BitSet.valueOf(new long[] {stops});
    LogListing all = log.listFrom(0);

    List<LogDiff> history = log.readHistory(all, base, version -> wanted.get((int) version), -1);
    LogDiff first = history.get(0);
    List<LogDiff> catchUp =
        log.readChanges(
            all,
            new DeltaLog.Base(
                base,
                first.definition(),
                first.timestampMillis(),
                log.readTable(all, base).spelling()),
            version -> wanted.get((int) version));

    assertThat(apply(LogDiff.merge(history), new TreeMap<>())).isEqualTo(expected.get(LATEST));
    for (List<LogDiff> steps : List.of(history.subList(1, history.size()), catchUp)) {
      Map<String, String> state = apply(first, new TreeMap<>());
      assertThat(state).isEqualTo(expected.get(base));
      for (LogDiff change : steps) {
        assertThat(apply(change, state)).isEqualTo(expected.get((int) change.version()));
      }
    }
  }

  private List<Map<String, String>> fromZero() {
    LogListing commits = listing(ReplayPropertyTest::isCommit);
    List<Map<String, String>> states = new ArrayList<>();
    for (int version = 0; version <= LATEST; version++) {
      states.add(apply(log.readTable(commits, version), new TreeMap<>()));
    }
    return states;
  }

  private static Map<String, String> apply(LogDiff change, Map<String, String> state) {
    state.keySet().removeAll(change.files().keySet());
    for (AddFile file : change.adds()) {
      state.put(
          file.key(),
          file.size() + " " + file.partitionValues() + new String(file.stats().get(), UTF_8));
    }
    state.put("definition", change.definition().toString());
    return state;
  }

  private LogListing listing(Predicate<FileInfo> kept) {
    String folder = LogFolder.of(Locations.canonical(table.toString()));
    return new LogListing(storage.list(folder, null).files().stream().filter(kept).toList());
  }

  private static boolean isCommit(FileInfo file) {
    return file.name().matches("\\d+\\.json");
  }

  private static long version(FileInfo file) {
    return Long.parseLong(file.name().substring(0, 20));
  }
}

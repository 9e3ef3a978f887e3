package io.deltaberg.delta.log;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Opens commits and checksums, of which one version's may have been fetched early. Thread-safe. */
final class ReadAhead {
  /** No heap is reserved for it. */
  private static final int MAX_BYTES = 256 << 10;

  /**
   * @param file as it was described before the bytes were read
   */
  private record Fetched(FileInfo file, byte[] bytes) {}

  private final Storage storage;
  private final Parallel parallel;
  private final String table;
  private final Map<Long, Optional<VersionChecksum>> checksums = new ConcurrentHashMap<>();
  private volatile @Nullable Fetched fetched;

  ReadAhead(Storage storage, Parallel parallel, String table) {
    this.storage = storage;
    this.parallel = parallel;
    this.table = table;
  }

  void fetch(long version, FileInfo commit) {
    if (commit.size() <= MAX_BYTES) {
      fetched =
          parallel
              .alongside(() -> read(commit), () -> checksums.put(version, checksum(version)))
              .orElse(null);
    }
  }

  private Optional<Fetched> read(FileInfo commit) {
    try {
      return Optional.of(new Fetched(commit, storage.read(commit.location(), 0, MAX_BYTES)));
    } catch (MissingFileException gone) {
      return Optional.empty();
    }
  }

  InputStream open(FileInfo commit) {
    Fetched early = fetched;
    return early != null && early.file().isSameFile(commit) && early.bytes().length == commit.size()
        ? new ByteArrayInputStream(early.bytes())
        : storage.open(commit.location(), 0, Storage.TO_END);
  }

  Optional<VersionChecksum> checksum(long version) {
    if (checksums.containsKey(version)) {
      return checksums.get(version);
    }
    try {
      String location = LogFolder.checksum(table, version);
      return Optional.of(
          VersionChecksum.parse(storage.read(location, 0, VersionChecksum.HEAD_BYTES)));
    } catch (MissingFileException none) {
      return Optional.empty();
    }
  }
}

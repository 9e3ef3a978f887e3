package io.deltaberg.catalog;

import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.delta.commits.RatifiedCommits;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Spares a refused table's next translation while the end of its log is unchanged. Causes outside
 * the log, such as a missing file, can be mended unseen, so a memo also runs out: soon at first,
 * and later each time that the refusal is confirmed.
 *
 * @param log as it was <em>before</em> the refused translation began
 */
record RefusalMemo(TableRefusedException refusal, LogTail log, long madeAt, Duration life) {
  private static final Duration FIRST_LIFE = Duration.ofSeconds(5);
  private static final Duration LONGEST_LIFE = Duration.ofMinutes(5);
  private static final int GROWTH = 4;

  static RefusalMemo after(
      @Nullable RefusalMemo previous, TableRefusedException refusal, LogTail log, long now) {
    Duration life = previous == null ? FIRST_LIFE : previous.life().multipliedBy(GROWTH);
    return new RefusalMemo(
        refusal, log, now, life.compareTo(LONGEST_LIFE) < 0 ? life : LONGEST_LIFE);
  }

  /** Makes at most one storage call, and one to a catalog that manages the table. */
  boolean holds(TableSource table, long now) {
    return now >= madeAt
        && now - madeAt < life.toMillis()
        && log.ratified().equals(table.commits().ratified())
        && log.files().equals(LogTail.list(table, log.startAfter()));
  }

  /**
   * The last files of a Delta log, which a new or rewritten commit changes.
   *
   * @param ratified the commits that only a catalog may know of
   */
  record LogTail(
      @Nullable String startAfter, List<FileInfo> files, Optional<RatifiedCommits> ratified) {
    private static final int LENGTH = 32;

    static LogTail read(TableSource table) {
      List<FileInfo> files = list(table, null);
      // Counted from the last version, because any later commit must sort after the start.
      long upToLastVersion = files.stream().filter(file -> file.name().compareTo(":") < 0).count();
      int start = (int) Math.max(0, upToLastVersion - LENGTH);
      return new LogTail(
          start == 0 ? null : files.get(start - 1).name(),
          List.copyOf(files.subList(start, files.size())),
          table.commits().ratified());
    }

    private static List<FileInfo> list(TableSource table, @Nullable String startAfter) {
      return table.storage().list(LogFolder.of(table.location()), startAfter).files();
    }
  }
}

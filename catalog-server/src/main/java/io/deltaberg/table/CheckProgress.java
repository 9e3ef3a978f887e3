package io.deltaberg.table;

import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** How far the check of a table's data files is, for those who wait for it. Thread-safe. */
public final class CheckProgress {
  private final AtomicLong checked = new AtomicLong();
  private volatile long total;

  public void start(long files) {
    checked.set(0);
    total = files;
  }

  public void advance() {
    checked.incrementAndGet();
  }

  public void finish() {
    total = 0;
  }

  /** Such as {@code 1,200 of 50,000 data files checked}. Empty while no check runs. */
  public Optional<String> describe() {
    long files = total;
    return files == 0
        ? Optional.empty()
        : Optional.of(
            String.format(Locale.ROOT, "%,d of %,d data files checked", checked.get(), files));
  }
}

package io.deltaberg.readers;

import java.util.Collections;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where in a table, and for how much of its history, a trait holds.
 *
 * @param columns the field ids that have it; empty if it belongs to whole files
 * @param goneAt the Delta version from which no snapshot has it, or {@link #CURRENT}
 * @param files the log's paths of all live files that have it, so that it ends when they are
 *     removed; null if they are not listed
 */
public record TraitExtent(
    SortedSet<Integer> columns, long goneAt, @Nullable SortedSet<String> files) {
  /** Stands for {@code goneAt} while the newest version has the trait. */
  public static final long CURRENT = Long.MAX_VALUE;

  public TraitExtent {
    columns = Collections.unmodifiableSortedSet(new TreeSet<>(columns));
    files = files == null ? null : Collections.unmodifiableSortedSet(new TreeSet<>(files));
  }

  public boolean isCurrent() {
    return goneAt == CURRENT;
  }
}

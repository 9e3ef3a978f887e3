package io.deltaberg.directory.metastore;

import static java.util.Objects.requireNonNull;

import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.UnservableException;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One answer of a catalog about one table, and what has been worked out from it. Thread-safe. */
final class Registration {
  private final MetastoreTable table;
  private final Instant askedAt;
  private final @Nullable String location;
  private volatile @Nullable Admission admission;

  /** The outcome of {@link MetastoreClient#admit}: one of the two. */
  private record Admission(@Nullable Storage storage, @Nullable UnservableException denial) {}

  /**
   * @param askedAt when the call began, since the table may have changed at any moment after that
   */
  Registration(MetastoreTable table, Instant askedAt) {
    this.table = table;
    this.askedAt = askedAt;
    this.location = canonical(table.location());
  }

  /** A path with no scheme is on the writer's default file system, and never on our own disk. */
  private static @Nullable String canonical(@Nullable String location) {
    if (location == null || !location.matches("(?s)[a-zA-Z][a-zA-Z0-9+.-]*:/.*")) {
      return null;
    }
    try {
      return Locations.canonical(location);
    } catch (IllegalArgumentException unsupported) {
      return null;
    }
  }

  MetastoreTable table() {
    return table;
  }

  Instant askedAt() {
    return askedAt;
  }

  /** Canonical, or null if the record has none that we can read. */
  @Nullable String location() {
    return location;
  }

  /** Asks at most once, and keeps a denial as it keeps consent. An outage is not kept. */
  Storage admit(Supplier<Storage> ask) {
    Admission known = admission;
    if (known == null) {
      try {
        known = new Admission(ask.get(), null);
      } catch (UnservableException denial) {
        known = new Admission(null, denial);
      }
      admission = known;
    }
    if (known.denial() != null) {
      throw known.denial();
    }
    return requireNonNull(known.storage());
  }
}

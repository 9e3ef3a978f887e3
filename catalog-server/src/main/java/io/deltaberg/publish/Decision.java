package io.deltaberg.publish;

import io.deltaberg.publish.format.MetadataWriter;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationStore.Stored;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.TranslationSettings;
import org.jspecify.annotations.Nullable;

/**
 * What a table needs, and why. This is the one place that chooses between the four courses. Only
 * the commits themselves can later turn a catch-up into a rebuild, through a {@code Replan}.
 *
 * @param reason completes "because"
 */
record Decision(Course course, String reason) {
  enum Course {
    UP_TO_DATE,
    /** The new commits are applied to the published manifests. */
    CATCH_UP,
    /** All manifests are written anew, with the same UUID, field ids and snapshot chain. */
    REBUILD,
    /** Nothing is carried over, and the UUID is new. */
    NEW_TABLE
  }

  /**
   * @param position null if nothing readable is stored
   * @param appeared a data file that was missing when the table was published, and is now there
   * @param owed the newest version that this call must publish, even if the log has moved on since
   */
  static Decision of(
      Stored stored,
      @Nullable LogPosition position,
      TranslationSettings settings,
      @Nullable String appeared,
      long owed) {
    Publication latest = stored.latest();
    if (latest == null || position == null) {
      return new Decision(
          Course.NEW_TABLE,
          stored.highest() == 0
              ? "it had no stored metadata"
              : "none of its metadata files could be read");
    }
    PublishedMetadata published = latest.table();
    long version = latest.deltaVersion();
    return switch (position.relation()) {
      case OTHER_LOCATION ->
          new Decision(Course.NEW_TABLE, "its folder was copied or moved from another location");
      case ENDS_EARLIER ->
          new Decision(
              Course.NEW_TABLE, "its log now ends before the published version " + version);
      case OTHER_COMMIT ->
          new Decision(
              Course.NEW_TABLE, "commit %d is not the one that was published".formatted(version));
      case OTHER_TABLE_ID ->
          new Decision(
              Course.NEW_TABLE,
              "its log has another table id, and lacks the published version " + version);
      case COMMIT_COMPLETED ->
          new Decision(
              Course.REBUILD,
              "commit %d had been read before it was fully written".formatted(version));
      case CONTINUES -> {
        String damage = stored.damage();
        if (published.source().format() < MetadataWriter.FORMAT) {
          yield new Decision(
              Course.REBUILD, "it was stored in format " + published.source().format());
        } else if (damage != null) {
          yield new Decision(Course.REBUILD, damage);
        } else if (!settings.accepts(published)) {
          yield new Decision(Course.REBUILD, "it was published under other table settings");
        } else if (appeared != null) {
          yield new Decision(
              Course.REBUILD, "the missing data file %s has appeared".formatted(appeared));
        }
        yield version >= Math.min(owed, position.listing().latest())
            ? new Decision(Course.UP_TO_DATE, "no commit has followed version " + version)
            : new Decision(Course.CATCH_UP, "commits have followed version " + version);
      }
    };
  }
}

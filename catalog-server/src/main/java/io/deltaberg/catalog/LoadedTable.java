package io.deltaberg.catalog;

import io.deltaberg.publish.format.Publication;
import io.deltaberg.table.TableSource;
import org.jspecify.annotations.Nullable;

/**
 * A publication and its replies, which are built when first asked for. One thread builds a reply
 * while the others wait, because a copy for each of them could fill the heap.
 */
public final class LoadedTable {
  private final TableSource source;
  private final Publication publication;
  private volatile @Nullable LoadTableBody allSnapshots;
  private volatile @Nullable LoadTableBody refsOnly;

  /** When the latest check that found no newer commit began, in epoch milliseconds. */
  private volatile long currentAt;

  LoadedTable(TableSource source, Publication publication) {
    this.source = source;
    this.publication = publication;
  }

  /** The Delta table's folder. */
  public String location() {
    return source.location();
  }

  /** The folder that holds our files for this table. */
  public String folder() {
    return source.folder();
  }

  public Publication publication() {
    return publication;
  }

  /** The reply for {@code snapshots=all}. */
  public synchronized LoadTableBody allSnapshots() {
    LoadTableBody reply = allSnapshots;
    if (reply == null) {
      reply = new LoadTableBody(publication.metadataLocation(), publication.metadataJson(), "all");
      allSnapshots = reply;
    }
    return reply;
  }

  /** The reply for {@code snapshots=refs}. */
  public synchronized LoadTableBody refsOnly() {
    LoadTableBody reply = refsOnly;
    if (reply == null) {
      reply = new LoadTableBody(publication.metadataLocation(), publication.refsOnlyJson(), "refs");
      refsOnly = reply;
    }
    return reply;
  }

  /** For another instance of the same stored file. */
  LoadedTable with(Publication same) {
    LoadedTable copy = new LoadedTable(source, same);
    copy.allSnapshots = allSnapshots;
    copy.refsOnly = refsOnly;
    copy.currentAt = currentAt;
    return copy;
  }

  long currentAt() {
    return currentAt;
  }

  void wasCurrentAt(long millis) {
    currentAt = millis;
  }

  /** Counts both replies, plain and compressed, whether or not they have been built. */
  int weight() {
    long replies = publication.metadataJson().length * 5L / 2;
    return (int) Math.min(Integer.MAX_VALUE, publication.weight() + replies);
  }
}

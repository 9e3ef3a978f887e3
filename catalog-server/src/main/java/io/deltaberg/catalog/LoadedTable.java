package io.deltaberg.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * A publication and its replies, which are built when first asked for. One thread builds a reply
 * while the others wait, because a copy for each of them could fill the heap.
 */
public final class LoadedTable {
  private final TableSource source;
  private final Publication publication;
  private final @Nullable String comment;
  private volatile @Nullable LoadTableBody allSnapshots;
  private volatile @Nullable LoadTableBody refsOnly;

  /** When the latest check that found no newer commit began, in epoch milliseconds. */
  private volatile long currentAt;

  /**
   * @param comment from an outside catalog. It is only in replies, so that changing it stores
   *     nothing
   */
  LoadedTable(TableSource source, Publication publication, @Nullable String comment) {
    this.comment = comment;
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
      reply =
          new LoadTableBody(
              publication.metadataLocation(), commented(publication.metadataJson()), "all");
      allSnapshots = reply;
    }
    return reply;
  }

  /** The reply for {@code snapshots=refs}. */
  public synchronized LoadTableBody refsOnly() {
    LoadTableBody reply = refsOnly;
    if (reply == null) {
      reply =
          new LoadTableBody(
              publication.metadataLocation(), commented(publication.refsOnlyJson()), "refs");
      refsOnly = reply;
    }
    return reply;
  }

  private byte[] commented(byte[] metadataJson) {
    if (comment == null || comment.isEmpty()) {
      return metadataJson;
    }
    try {
      JsonNode metadata = JsonUtil.mapper().readTree(metadataJson);
      metadata.withObjectProperty("properties").put("comment", comment);
      return JsonUtil.mapper().writeValueAsBytes(metadata);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For another instance of the same stored file. */
  LoadedTable with(Publication same) {
    LoadedTable copy = new LoadedTable(source, same, comment);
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

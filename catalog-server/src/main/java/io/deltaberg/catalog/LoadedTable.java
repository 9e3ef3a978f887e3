package io.deltaberg.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.publish.format.MetadataVariant;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.readers.KnownReader;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.readers.Trait;
import io.deltaberg.readers.TraitExtent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * A publication and its replies, which are built when first asked for. One thread builds a reply
 * while the others wait, because a copy for each of them could fill the heap.
 */
public final class LoadedTable {
  // The table's source is not kept: it would keep its whole warehouse in memory after a reload.
  private final String location;
  private final String folder;
  private final Publication publication;
  private final @Nullable String comment;
  private final Map<Trait, TraitExtent> traits;
  private final Map<MetadataVariant, LoadTableBody> replies = new ConcurrentHashMap<>();
  private final Set<KnownReader> refusedTo = ConcurrentHashMap.newKeySet();

  /** When the latest check that found no newer commit began, in epoch milliseconds. */
  private volatile long currentAt;

  /**
   * @param comment from an outside catalog. It is only in replies, so that changing it stores
   *     nothing
   */
  LoadedTable(String location, String folder, Publication publication, @Nullable String comment) {
    this.comment = comment;
    this.location = location;
    this.folder = folder;
    this.publication = publication;
    this.traits = publication.table().traits();
  }

  /** The Delta table's folder. */
  public String location() {
    return location;
  }

  /** The folder that holds our files for this table. */
  public String folder() {
    return folder;
  }

  public Publication publication() {
    return publication;
  }

  /** Whether the reader would misread some snapshot, be it the newest or an older one. */
  boolean isMisreadBy(ReaderProfile reader) {
    return reader.misreadsBefore(traits) > 0;
  }

  /** True the first time that this publication is refused to the reader. */
  boolean noteRefusalTo(KnownReader reader) {
    return refusedTo.add(reader);
  }

  /**
   * @param reader as {@link Warehouse#admit} gives it
   */
  public LoadTableBody reply(ReaderProfile reader, SnapshotMode snapshots) {
    MetadataVariant variant = MetadataVariant.of(traits, reader, snapshots == SnapshotMode.REFS);
    LoadTableBody built = replies.get(variant);
    return built != null ? built : replies.computeIfAbsent(variant, this::build);
  }

  private LoadTableBody build(MetadataVariant variant) {
    return new LoadTableBody(
        publication.metadataLocation(),
        commented(publication.metadataJson(variant)),
        variant.refsOnly() ? "refs" : "all");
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
    LoadedTable copy = new LoadedTable(location, folder, same, comment);
    copy.replies.putAll(replies);
    copy.currentAt = currentAt;
    return copy;
  }

  long currentAt() {
    return currentAt;
  }

  void wasCurrentAt(long millis) {
    currentAt = millis;
  }

  /**
   * Counts the replies, plain and compressed, whether or not they have been built: two for most
   * readers, and two more if the table's traits may make some reader's differ.
   */
  int weight() {
    long built = publication.metadataJson().length * (traits.isEmpty() ? 5L : 10L) / 2;
    return (int) Math.min(Integer.MAX_VALUE, publication.weight() + built);
  }
}

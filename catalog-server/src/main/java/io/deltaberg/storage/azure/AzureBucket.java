package io.deltaberg.storage.azure;

import com.azure.core.http.rest.PagedIterable;
import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobDownloadContentResponse;
import com.azure.storage.blob.models.BlobDownloadHeaders;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobItemProperties;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobCommitBlockListOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.blob.specialized.BlockBlobClient;
import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.ContentStream;
import io.deltaberg.storage.WriteMode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A container in Azure Blob Storage or Data Lake Storage Gen2. */
final class AzureBucket implements Bucket {
  private static final int CHUNK_SIZE = 4 << 20;

  private final BlobContainerClient container;
  private final AzureTransport http;
  private final Function<TableCredential, BlobContainerClient> readers;

  AzureBucket(
      BlobContainerClient container,
      AzureTransport http,
      Function<TableCredential, BlobContainerClient> readers) {
    this.http = http;
    this.container = container;
    this.readers = readers;
  }

  @Override
  public Bucket readingWith(TableCredential credential) {
    return new AzureBucket(readers.apply(credential), http, readers);
  }

  @Override
  public Optional<Entry> head(String key) {
    try {
      BlobProperties blob = blob(key).getProperties();
      long modified = blob.getLastModified().toInstant().toEpochMilli();
      return isFolder(blob.getMetadata())
          ? Optional.empty()
          : Optional.of(new Entry(key, blob.getBlobSize(), modified, blob.getETag()));
    } catch (BlobStorageException e) {
      requireAbsent(e);
      return Optional.empty();
    }
  }

  /** One chunk, because the transport holds a reply whole. */
  @Override
  public Optional<Body> get(String key, Range range) throws IOException {
    long count = range.isOpenEnded() ? CHUNK_SIZE : Math.min(range.length(), CHUNK_SIZE);
    try {
      BlobDownloadContentResponse reply =
          blob(key)
              .downloadContentWithResponse(
                  null, null, new BlobRange(range.offset(), count), false, null, Context.NONE);
      BlobDownloadHeaders headers = reply.getDeserializedHeaders();
      if (isFolder(headers.getMetadata())) {
        return Optional.empty();
      }
      byte[] bytes = reply.getValue().toBytes();
      return Optional.of(
          Body.of(
              range,
              new ByteArrayInputStream(bytes),
              () -> {},
              headers.getETag(),
              headers.getContentRange(),
              (long) bytes.length));
    } catch (BlobStorageException e) {
      if (e.getStatusCode() == 416) {
        return pastTheEnd(key, range);
      }
      requireAbsent(e);
      return Optional.empty();
    }
  }

  @Override
  public int bytesFetchedAhead() {
    return CHUNK_SIZE;
  }

  @Override
  public Page list(Query query, @Nullable String pageToken) {
    ListBlobsOptions options =
        new ListBlobsOptions()
            .setPrefix(query.prefix())
            .setStartFrom(query.start())
            .setDetails(new BlobListDetails().setRetrieveMetadata(true));
    PagedIterable<BlobItem> items =
        query.depth() == Depth.CHILDREN
            ? container.listBlobsByHierarchy("/", options, null)
            : container.listBlobs(options, null);
    PagedResponse<BlobItem> page =
        (pageToken == null
                ? items.iterableByPage(query.pageSize())
                : items.iterableByPage(pageToken, query.pageSize()))
            .iterator()
            .next();
    List<Entry> objects = new ArrayList<>();
    List<String> prefixes = new ArrayList<>();
    for (BlobItem item : page.getValue()) {
      if (Boolean.TRUE.equals(item.isPrefix())) {
        prefixes.add(item.getName());
      } else if (isFolder(item.getMetadata())) {
        prefixes.add(item.getName() + "/");
      } else {
        BlobItemProperties blob = item.getProperties();
        long modified = blob.getLastModified().toInstant().toEpochMilli();
        objects.add(new Entry(item.getName(), blob.getContentLength(), modified, blob.getETag()));
      }
    }
    return new Page(objects, prefixes, page.getContinuationToken());
  }

  @Override
  public boolean put(String key, byte[] bytes, WriteMode mode) {
    BlockBlobSimpleUploadOptions upload =
        new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(bytes))
            .setRequestConditions(conditions(mode));
    return written(() -> blob(key).uploadWithResponse(upload, null, Context.NONE));
  }

  /** Azure discards blocks that are never committed, after a week. */
  @Override
  public boolean putInParts(
      String key, ContentStream content, long length, int partSize, WriteMode mode) {
    BlockBlobClient blob = blob(key);
    List<String> blocks = new ArrayList<>();
    for (long sent = 0; sent < length; sent += partSize) {
      // Writers of one blob share its block ids, so numbering them would mix two uploads.
      byte[] id = UUID.randomUUID().toString().getBytes(StandardCharsets.US_ASCII);
      String block = Base64.getEncoder().encodeToString(id);
      blob.stageBlock(block, BinaryData.fromBytes(content.next(partSize)));
      blocks.add(block);
    }
    BlockBlobCommitBlockListOptions commit =
        new BlockBlobCommitBlockListOptions(blocks).setRequestConditions(conditions(mode));
    return written(() -> blob.commitBlockListWithResponse(commit, null, Context.NONE));
  }

  @Override
  public void delete(String key) {
    try {
      blob(key).delete();
    } catch (BlobStorageException e) {
      requireAbsent(e);
    }
  }

  @Override
  public Optional<Refusal> refusal(Exception failure) {
    return failure instanceof BlobStorageException answer
        ? Optional.of(
            new Refusal(answer.getStatusCode(), Objects.toString(answer.getErrorCode(), "")))
        : Optional.empty();
  }

  /** Azure would read a backslash as a slash, which gives a table a second name. */
  @Override
  public boolean allows(String key) {
    return key.indexOf('\\') < 0;
  }

  @Override
  public void close() {
    http.close();
  }

  private BlockBlobClient blob(String key) {
    return container.getBlobClient(key).getBlockBlobClient();
  }

  /** A hierarchical account, and Hadoop on a flat one, show a folder as a blob with this mark. */
  private static boolean isFolder(@Nullable Map<String, String> metadata) {
    return metadata != null
        && metadata.entrySet().stream()
            .anyMatch(
                mark ->
                    mark.getKey().equalsIgnoreCase("hdi_isfolder")
                        && Boolean.parseBoolean(mark.getValue()));
  }

  private static void requireAbsent(BlobStorageException answer) {
    if (answer.getStatusCode() != 404
        || BlobErrorCode.CONTAINER_NOT_FOUND.equals(answer.getErrorCode())) {
      throw answer;
    }
  }

  private static boolean written(Runnable write) {
    try {
      write.run();
      return true;
    } catch (BlobStorageException e) {
      if (BlobErrorCode.BLOB_ALREADY_EXISTS.equals(e.getErrorCode())
          || BlobErrorCode.CONDITION_NOT_MET.equals(e.getErrorCode())) {
        return false;
      }
      throw e;
    }
  }

  private static BlobRequestConditions conditions(WriteMode mode) {
    return new BlobRequestConditions().setIfNoneMatch(mode == WriteMode.CREATE ? "*" : null);
  }
}

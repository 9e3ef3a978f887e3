package io.deltaberg.storage.gcs;

import static io.deltaberg.storage.ForeignReplyException.check;
import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.HttpHeaders;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.InputStreamContent;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.Objects;
import com.google.api.services.storage.model.StorageObject;
import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.ContentStream;
import io.deltaberg.storage.StorageException;
import io.deltaberg.storage.WriteMode;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A bucket in Google Cloud Storage. */
final class GcsBucket implements Bucket {
  private static final String FIELDS = "name,size,updated,generation";
  private static final String BINARY = "application/octet-stream";

  private final Storage gcs;
  private final String name;
  private final Function<String, Storage> clientOfToken;

  GcsBucket(Storage gcs, String name, Function<String, Storage> clientOfToken) {
    this.gcs = gcs;
    this.name = name;
    this.clientOfToken = clientOfToken;
  }

  @Override
  public Bucket readingWith(TableCredential credential) {
    String token = ((TableCredential.BearerToken) credential).token();
    return new GcsBucket(clientOfToken.apply(token), name, clientOfToken);
  }

  @Override
  public Optional<Entry> head(String key) throws IOException {
    try {
      StorageObject object = gcs.objects().get(name, key).setFields(FIELDS).execute();
      check(object != null && object.getGeneration() != null, "describes no file");
      return Optional.of(entry(object));
    } catch (HttpResponseException e) {
      requireAbsent(e);
      return Optional.empty();
    }
  }

  @Override
  public Optional<Body> get(String key, Range range) throws IOException {
    Storage.Objects.Get get = gcs.objects().get(name, key);
    get.getRequestHeaders().setRange(range.header());
    try {
      HttpResponse reply = get.executeMedia();
      HttpHeaders headers = reply.getHeaders();
      return Optional.of(
          Body.of(
              range,
              requireNonNullElse(reply.getContent(), InputStream.nullInputStream()),
              reply::disconnect,
              headers.getFirstHeaderStringValue("x-goog-generation"),
              headers.getContentRange(),
              reply.getContentEncoding() == null ? headers.getContentLength() : null));
    } catch (HttpResponseException e) {
      if (e.getStatusCode() == 416) {
        return pastTheEnd(key, range);
      }
      requireAbsent(e);
      return Optional.empty();
    }
  }

  @Override
  public Page list(Query query, @Nullable String pageToken) throws IOException {
    Objects page =
        gcs.objects()
            .list(name)
            .setPrefix(query.prefix())
            .setDelimiter(query.delimiter())
            .setStartOffset(query.start())
            .setMaxResults((long) query.pageSize())
            .setPageToken(pageToken)
            .setFields("kind,items(" + FIELDS + "),prefixes,nextPageToken")
            .execute();
    check(page != null && "storage#objects".equals(page.getKind()), "is not a listing");
    return new Page(
        page.getItems() == null
            ? List.of()
            : page.getItems().stream().map(GcsBucket::entry).toList(),
        page.getPrefixes() == null ? List.of() : page.getPrefixes(),
        page.getNextPageToken());
  }

  @Override
  public boolean put(String key, byte[] bytes, WriteMode mode) throws IOException {
    Storage.Objects.Insert insert =
        gcs.objects().insert(name, null, new ByteArrayContent(BINARY, bytes));
    insert.getMediaHttpUploader().setDirectUploadEnabled(true);
    return written(insert, key, mode);
  }

  /** GCS discards an upload that is never finished, after a week. */
  @Override
  public boolean putInParts(
      String key, ContentStream content, long length, int partSize, WriteMode mode)
      throws IOException {
    InputStreamContent media = new InputStreamContent(BINARY, content).setCloseInputStream(false);
    // Given no length, the uploader reads each part before it sends it, and can send it again.
    Storage.Objects.Insert insert = gcs.objects().insert(name, null, media);
    insert.getMediaHttpUploader().setChunkSize(partSize);
    return written(insert, key, mode);
  }

  private static boolean written(Storage.Objects.Insert insert, String key, WriteMode mode)
      throws IOException {
    try {
      StorageObject object =
          insert
              .setName(key)
              .setIfGenerationMatch(mode == WriteMode.CREATE ? 0L : null)
              .setDisableGZipContent(true)
              .execute();
      check(object != null && object.getGeneration() != null, "confirms no write");
      return true;
    } catch (HttpResponseException e) {
      if (e.getStatusCode() == 412) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void delete(String key) throws IOException {
    try {
      HttpResponse reply = gcs.objects().delete(name, key).executeUnparsed();
      reply.ignore();
      check(reply.getStatusCode() == 204, "confirms no deletion");
    } catch (HttpResponseException e) {
      requireAbsent(e);
    }
  }

  @Override
  public Optional<Refusal> refusal(Exception failure) {
    return failure instanceof HttpResponseException answer
        ? Optional.of(new Refusal(answer.getStatusCode(), ""))
        : Optional.empty();
  }

  @Override
  public void close() {
    try {
      gcs.getRequestFactory().getTransport().shutdown();
    } catch (IOException e) {
      throw new StorageException("Cannot close the connections to gs://" + name, e);
    }
  }

  private static Entry entry(StorageObject object) {
    return new Entry(
        object.getName(),
        object.getSize().longValueExact(),
        object.getUpdated().getValue(),
        object.getGeneration().toString());
  }

  /** Only its words tell a missing object from a missing bucket, or from a gateway's 404. */
  private static void requireAbsent(HttpResponseException answer) throws HttpResponseException {
    if (answer.getStatusCode() != 404
        || !String.valueOf(answer.getContent()).contains("No such object")) {
      throw answer;
    }
  }
}

package io.deltaberg.storage.s3;

import static io.deltaberg.storage.ForeignReplyException.check;

import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.ContentStream;
import io.deltaberg.storage.WriteMode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.utils.Md5Utils;

/** A bucket in S3 or a compatible store. */
final class S3Bucket implements Bucket {
  private static final Logger LOG = LoggerFactory.getLogger(S3Bucket.class);
  private static final Set<String> IMPOSSIBLE_KEY =
      Set.of("KeyTooLongError", "XMinioInvalidObjectName", "XMinioInvalidResourceName");

  static final String MINIO_CODE = "x-minio-error-code";
  static final String CONTENT_TYPE = "application/octet-stream";

  /** A larger upload first asks whether the store will take it, which costs a round trip. */
  static final int SMALL_UPLOAD = 1 << 20;

  private final S3Client s3;
  private final DirectCalls direct;
  private final String name;

  /** Replaces the client's identity in the calls that read. */
  private final @Nullable AwsRequestOverrideConfiguration reader;

  S3Bucket(S3Client s3, DirectCalls direct, String name) {
    this(s3, direct, name, null);
  }

  private S3Bucket(
      S3Client s3,
      DirectCalls direct,
      String name,
      @Nullable AwsRequestOverrideConfiguration reader) {
    this.s3 = s3;
    this.direct = direct;
    this.name = name;
    this.reader = reader;
  }

  @Override
  public Bucket readingWith(TableCredential credential) {
    TableCredential.AwsSession session = (TableCredential.AwsSession) credential;
    AwsSessionCredentials keys =
        AwsSessionCredentials.create(
            session.accessKeyId(), session.secretAccessKey(), session.sessionToken());
    AwsCredentialsProvider identity = StaticCredentialsProvider.create(keys);
    return new S3Bucket(
        s3,
        direct.as(identity),
        name,
        AwsRequestOverrideConfiguration.builder().credentialsProvider(identity).build());
  }

  @Override
  public Optional<Entry> head(String key) throws IOException {
    DirectCalls.Answer<Entry> plain = direct.head(key);
    if (plain != null) {
      return plain.found();
    }
    try {
      HeadObjectResponse head =
          s3.headObject(request -> request.bucket(name).key(key).overrideConfiguration(reader));
      check(
          head.eTag() != null && head.lastModified() != null && head.contentLength() != null,
          "describes no file");
      return Optional.of(
          new Entry(key, head.contentLength(), head.lastModified().toEpochMilli(), head.eTag()));
    } catch (S3Exception e) {
      requireAbsent(e);
      return Optional.empty();
    }
  }

  @Override
  public Optional<Body> get(String key, Range range) throws IOException {
    DirectCalls.Answer<Body> plain = direct.get(key, range);
    if (plain != null) {
      return plain.found();
    }
    try {
      ResponseInputStream<GetObjectResponse> body =
          s3.getObject(
              request ->
                  request
                      .bucket(name)
                      .key(key)
                      .range(range.header())
                      .overrideConfiguration(reader));
      GetObjectResponse reply = body.response();
      return Optional.of(
          Body.of(
              range, body, body::abort, reply.eTag(), reply.contentRange(), reply.contentLength()));
    } catch (S3Exception e) {
      if (e.statusCode() == 416) {
        return pastTheEnd(key, range);
      }
      requireAbsent(e);
      return Optional.empty();
    }
  }

  @Override
  public Page list(Query query, @Nullable String pageToken) throws IOException {
    ListObjectsV2Response page;
    try {
      page =
          s3.listObjectsV2(
              request ->
                  request
                      .bucket(name)
                      .prefix(query.prefix())
                      .delimiter(query.delimiter())
                      .startAfter(query.start())
                      .maxKeys(query.pageSize())
                      .continuationToken(pageToken)
                      .overrideConfiguration(reader)
                      // XML cannot carry every character of a key. The SDK decodes the reply.
                      .encodingType(EncodingType.URL));
    } catch (S3Exception e) {
      if (IMPOSSIBLE_KEY.contains(code(e))) {
        return new Page(List.of(), List.of(), null);
      }
      throw e;
    }
    check(page.isTruncated() != null, "is not a listing");
    check(!page.isTruncated() || page.nextContinuationToken() != null, "names no next page");
    return new Page(
        page.contents().stream()
            .map(o -> new Entry(o.key(), o.size(), o.lastModified().toEpochMilli(), o.eTag()))
            .toList(),
        page.commonPrefixes().stream().map(CommonPrefix::prefix).toList(),
        page.nextContinuationToken());
  }

  @Override
  public boolean put(String key, byte[] bytes, WriteMode mode) throws IOException {
    if (mode == WriteMode.REPLACE
        && bytes.length < SMALL_UPLOAD
        && direct.put(key, bytes) != null) {
      return true;
    }
    return written(
        () ->
            s3.putObject(
                    request ->
                        request
                            .bucket(name)
                            .key(key)
                            .contentMD5(Md5Utils.md5AsBase64(bytes))
                            .ifNoneMatch(condition(mode)),
                    body(bytes))
                .eTag());
  }

  @Override
  public boolean putInParts(
      String key, ContentStream content, long length, int partSize, WriteMode mode)
      throws IOException {
    String upload = s3.createMultipartUpload(request -> request.bucket(name).key(key)).uploadId();
    check(upload != null, "starts no upload");
    boolean completed = false;
    try {
      List<CompletedPart> parts = new ArrayList<>();
      for (long sent = 0; sent < length; sent += partSize) {
        parts.add(uploadPart(key, upload, parts.size() + 1, content.next(partSize)));
      }
      completed =
          written(
              () ->
                  s3.completeMultipartUpload(
                          request ->
                              request
                                  .bucket(name)
                                  .key(key)
                                  .uploadId(upload)
                                  .multipartUpload(all -> all.parts(parts))
                                  .ifNoneMatch(condition(mode)))
                      .eTag());
      return completed;
    } finally {
      if (!completed) {
        abort(key, upload);
      }
    }
  }

  private CompletedPart uploadPart(String key, String upload, int number, byte[] bytes) {
    UploadPartRequest request =
        UploadPartRequest.builder()
            .bucket(name)
            .key(key)
            .uploadId(upload)
            .partNumber(number)
            .contentMD5(Md5Utils.md5AsBase64(bytes))
            .build();
    String tag = s3.uploadPart(request, body(bytes)).eTag();
    return CompletedPart.builder().partNumber(number).eTag(tag).build();
  }

  private void abort(String key, String upload) {
    try {
      s3.abortMultipartUpload(request -> request.bucket(name).key(key).uploadId(upload));
    } catch (SdkException e) {
      LOG.warn("Parts of an unfinished upload remain in bucket {}", name);
    }
  }

  @Override
  public void delete(String key) {
    try {
      s3.deleteObject(request -> request.bucket(name).key(key));
    } catch (S3Exception e) {
      requireAbsent(e);
    }
  }

  @Override
  public Optional<Refusal> refusal(Exception failure) {
    return failure instanceof AwsServiceException answer
        ? Optional.of(new Refusal(answer.statusCode(), code(answer)))
        : Optional.empty();
  }

  @Override
  public void close() {
    s3.close();
    direct.http().close();
  }

  /** A reply to HEAD has no body to hold the code, but MinIO repeats it in a header. */
  static String code(AwsServiceException answer) {
    AwsErrorDetails details = answer.awsErrorDetails();
    if (details == null || details.sdkHttpResponse() == null) {
      return "";
    }
    return details
        .sdkHttpResponse()
        .firstMatchingHeader(MINIO_CODE)
        .orElse(Objects.requireNonNullElse(details.errorCode(), ""));
  }

  private static void requireAbsent(S3Exception answer) {
    boolean absent = answer.statusCode() == 404 && !code(answer).equals("NoSuchBucket");
    if (!absent && !IMPOSSIBLE_KEY.contains(code(answer))) {
      throw answer;
    }
  }

  /** Runs a write that returns the new object's ETag. */
  private static boolean written(Supplier<@Nullable String> write) throws IOException {
    try {
      check(write.get() != null, "confirms no write");
      return true;
    } catch (S3Exception e) {
      if (e.statusCode() == 412) {
        return false;
      }
      throw e;
    }
  }

  private static @Nullable String condition(WriteMode mode) {
    return mode == WriteMode.CREATE ? "*" : null;
  }

  /** {@code RequestBody.fromBytes} would copy them. */
  private static RequestBody body(byte[] bytes) {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(bytes), bytes.length, CONTENT_TYPE);
  }
}

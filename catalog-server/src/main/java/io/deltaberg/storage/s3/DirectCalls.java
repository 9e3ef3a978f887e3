package io.deltaberg.storage.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.storage.Bucket.Body;
import io.deltaberg.storage.Bucket.Entry;
import io.deltaberg.storage.Bucket.Range;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.utils.DateUtils;
import software.amazon.awssdk.utils.IoUtils;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * Makes the commonest calls with only the SDK's signer and HTTP client. The rest of the SDK takes
 * most of a small call's processor time, and a first load makes a call for every file.
 *
 * <p>Each method makes one attempt, and gives null unless the store answers plainly. The caller
 * then asks the SDK, which alone retries, follows redirects and interprets errors.
 */
record DirectCalls(
    SdkHttpClient http,
    BucketRoute route,
    S3RequestHeaders headers,
    AwsCredentialsProvider credentials) {
  private static final Logger LOG = LoggerFactory.getLogger(DirectCalls.class);
  private static final AwsV4HttpSigner SIGNER = AwsV4HttpSigner.create();
  private static final int LONGEST_ERROR = 8 << 10;

  /** What the store said. */
  record Answer<T>(Optional<T> found) {}

  private interface Reading<T> {
    @Nullable Answer<T> of(SdkHttpResponse reply, AbortableInputStream body) throws IOException;
  }

  DirectCalls as(AwsCredentialsProvider other) {
    return new DirectCalls(http, route, headers, other);
  }

  @Nullable Answer<Entry> head(String key) {
    return call(
        SdkHttpMethod.HEAD,
        key,
        Map.of(),
        null,
        (reply, body) -> {
          body.close();
          if (reply.statusCode() == 404) {
            return absentIf(
                reply
                    .firstMatchingHeader(S3Bucket.MINIO_CODE)
                    .orElse("NoSuchKey")
                    .equals("NoSuchKey"));
          }
          return reply.statusCode() != 200
              ? null
              : found(
                  new Entry(
                      key,
                      Long.parseLong(required(reply, "Content-Length")),
                      DateUtils.parseRfc822Date(required(reply, "Last-Modified")).toEpochMilli(),
                      required(reply, "ETag")));
        });
  }

  @Nullable Answer<Body> get(String key, Range range) {
    String header = range.header();
    return call(
        SdkHttpMethod.GET,
        key,
        header == null ? Map.of() : Map.of("Range", header),
        null,
        (reply, body) -> {
          if (reply.statusCode() == 404) {
            return absentIf(errorText(body).contains("<Code>NoSuchKey</Code>"));
          }
          return !reply.isSuccessful()
              ? null
              : found(
                  Body.of(
                      range,
                      body,
                      body::abort,
                      required(reply, "ETag"),
                      reply.firstMatchingHeader("Content-Range").orElse(null),
                      reply.firstMatchingHeader("Content-Length").map(Long::valueOf).orElse(null)));
        });
  }

  /** Creates or replaces an object, and gives its tag. */
  @Nullable Answer<String> put(String key, byte[] bytes) {
    Map<String, String> own = new HashMap<>();
    own.put("Content-Length", Integer.toString(bytes.length));
    own.put("Content-MD5", Md5Utils.md5AsBase64(bytes));
    own.put("Content-Type", S3Bucket.CONTENT_TYPE);
    return call(
        SdkHttpMethod.PUT,
        key,
        own,
        () -> new ByteArrayInputStream(bytes),
        (reply, body) -> {
          if (reply.statusCode() != 200) {
            return null;
          }
          body.close();
          return found(required(reply, "ETag"));
        });
  }

  private <T> @Nullable Answer<T> call(
      SdkHttpMethod method,
      String key,
      Map<String, String> own,
      @Nullable ContentStreamProvider content,
      Reading<T> reading) {
    BucketRoute.Route known = route.known().orElse(null);
    if (known == null) {
      return null;
    }
    SdkHttpRequest.Builder request = known.to(key).method(method);
    own.forEach(request::putHeader);
    headers.addTo(request, /* createsObject= */ content != null);
    HttpExecuteRequest signed = sign(request.build(), content, known.region());
    AbortableInputStream body = AbortableInputStream.createEmpty();
    Answer<T> answer = null;
    try {
      HttpExecuteResponse reply = http.prepareRequest(signed).call();
      body = reply.responseBody().orElse(body);
      if (S3ReplyCheck.hasRequestId(reply.httpResponse())) {
        answer = reading.of(reply.httpResponse(), body);
      }
    } catch (IOException | RuntimeException e) {
      LOG.debug("Leaving a call to the SDK", e);
    }
    if (answer == null) {
      body.abort();
      IoUtils.closeQuietlyV2(body, null);
      // Until the SDK succeeds again, a store in trouble gets no call twice.
      route.forget();
    }
    return answer;
  }

  private HttpExecuteRequest sign(
      SdkHttpRequest request, @Nullable ContentStreamProvider content, String region) {
    AwsCredentials keys = credentials.resolveCredentials();
    SignedRequest signed =
        SIGNER.sign(
            signing ->
                signing
                    .identity(keys)
                    .request(request)
                    .payload(content)
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                    .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                    .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false)
                    .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false));
    return HttpExecuteRequest.builder()
        .request(signed.request())
        .contentStreamProvider(signed.payload().orElse(null))
        .build();
  }

  private static String errorText(AbortableInputStream body) throws IOException {
    byte[] text = body.readNBytes(LONGEST_ERROR);
    if (text.length == LONGEST_ERROR) {
      throw new IOException("The error is too long to be the store's");
    }
    body.close();
    return new String(text, UTF_8);
  }

  private static String required(SdkHttpResponse reply, String header) throws IOException {
    return reply.firstMatchingHeader(header).orElseThrow(() -> new IOException("No " + header));
  }

  private static <T> Answer<T> found(T value) {
    return new Answer<>(Optional.of(value));
  }

  private static <T> @Nullable Answer<T> absentIf(boolean noSuchKey) {
    return noSuchKey ? new Answer<>(Optional.empty()) : null;
  }
}

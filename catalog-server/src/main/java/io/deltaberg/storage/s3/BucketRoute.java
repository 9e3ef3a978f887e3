package io.deltaberg.storage.s3;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * Notes where the SDK sent a request that the store accepted, and for which region it signed it. So
 * endpoints, addressing styles and redirects remain the SDK's to work out. Thread-safe.
 */
final class BucketRoute implements ExecutionInterceptor {
  private static final Pattern SCOPE =
      Pattern.compile("AWS4-HMAC-SHA256 Credential=.*/\\d{8}/([^/]+)/s3/aws4_request,.*");
  private static final DateTimeFormatter SIGNING_TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);
  private static final Duration LONGEST_SKEW = Duration.ofMinutes(1);

  /**
   * @param keysAt the encoded path that comes before a key
   */
  record Route(
      String protocol, String host, int port, String keysAt, String region, String userAgent) {
    SdkHttpRequest.Builder to(String key) {
      return SdkHttpRequest.builder()
          .protocol(protocol)
          .host(host)
          .port(port)
          .encodedPath(keysAt + SdkHttpUtils.urlEncodeIgnoreSlashes(key))
          .putHeader("User-Agent", userAgent);
    }
  }

  private volatile @Nullable Route route;

  Optional<Route> known() {
    return Optional.ofNullable(route);
  }

  void forget() {
    route = null;
  }

  @Override
  public void afterTransmission(Context.AfterTransmission call, ExecutionAttributes attributes) {
    if (route == null
        && call.httpResponse().isSuccessful()
        && S3ReplyCheck.hasRequestId(call.httpResponse())) {
      route =
          call.request()
              .getValueForField("Key", String.class)
              .flatMap(key -> of(call.httpRequest(), key))
              .orElse(null);
    }
  }

  private static Optional<Route> of(SdkHttpRequest sent, String key) {
    Matcher scope = SCOPE.matcher(sent.firstMatchingHeader("Authorization").orElse(""));
    String path = sent.encodedPath();
    String encodedKey = SdkHttpUtils.urlEncodeIgnoreSlashes(key);
    if (!scope.matches() || !path.endsWith("/" + encodedKey) || !isByOurClock(sent)) {
      return Optional.empty();
    }
    return Optional.of(
        new Route(
            sent.protocol(),
            sent.host(),
            sent.port(),
            path.substring(0, path.length() - encodedKey.length()),
            scope.group(1),
            sent.firstMatchingHeader("User-Agent").orElse("")));
  }

  /** The SDK signs by the store's clock once it has found that ours is wrong. */
  private static boolean isByOurClock(SdkHttpRequest sent) {
    return sent.firstMatchingHeader("X-Amz-Date")
        .map(text -> Duration.between(SIGNING_TIME.parse(text, Instant::from), Instant.now()))
        .filter(skew -> skew.abs().compareTo(LONGEST_SKEW) < 0)
        .isPresent();
  }
}

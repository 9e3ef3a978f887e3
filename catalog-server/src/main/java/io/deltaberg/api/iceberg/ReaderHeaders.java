package io.deltaberg.api.iceberg;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.deltaberg.http.Call;
import io.deltaberg.readers.ReaderProfile;

/** Tells from a request's headers which reader sent it. Each spelling of them is parsed once. */
final class ReaderHeaders {
  private static final String CLIENT_VERSION = "X-Client-Version";
  private static final String USER_AGENT = "User-Agent";

  /** For {@code Vary}. */
  static final String NAMES =
      String.join(", ", CLIENT_VERSION, USER_AGENT, ReaderProfile.ACCEPT_MISREADS_HEADER);

  private static final int MAX_CACHED_CHARACTERS = 1 << 18;

  private record Sent(String clientVersion, String userAgent, boolean acceptsMisreads) {}

  private final LoadingCache<Sent, ReaderProfile> profiles =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_CACHED_CHARACTERS)
          .<Sent, ReaderProfile>weigher(
              (sent, profile) -> 128 + sent.clientVersion().length() + sent.userAgent().length())
          .build(ReaderHeaders::identify);

  ReaderProfile of(Call call) {
    return profiles.get(
        new Sent(
            requireNonNullElse(call.header(CLIENT_VERSION), ""),
            requireNonNullElse(call.header(USER_AGENT), ""),
            "true".equalsIgnoreCase(call.header(ReaderProfile.ACCEPT_MISREADS_HEADER))));
  }

  private static ReaderProfile identify(Sent sent) {
    ReaderProfile profile = ReaderProfile.identify(sent.clientVersion(), sent.userAgent());
    return sent.acceptsMisreads() ? profile.acceptingMisreads() : profile;
  }
}

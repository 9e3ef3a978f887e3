package io.deltaberg.auth;

import java.time.Duration;

/** The caller could not be identified. No message holds a token or a secret. */
public abstract sealed class AuthenticationException extends RuntimeException {
  private AuthenticationException(String message) {
    super(message);
  }

  /** A token or secret that is missing, wrong or expired. */
  public static final class Rejected extends AuthenticationException {
    public Rejected(String message) {
      super(message);
    }
  }

  /** Too many failed logins; the secret was not looked at. */
  public static final class Throttled extends AuthenticationException {
    private final Duration retryAfter;

    Throttled(Duration retryAfter) {
      super("Too many failed logins. Check the client's secret, and try again in a minute");
      this.retryAfter = retryAfter;
    }

    public Duration retryAfter() {
      return retryAfter;
    }
  }

  /** The identity provider did not give its keys, so the token may well be good. */
  public static final class ProviderUnavailable extends AuthenticationException {
    ProviderUnavailable() {
      super("Cannot fetch the identity provider's signing keys; the server's log says why");
    }
  }
}

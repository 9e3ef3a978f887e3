package io.deltaberg.auth;

import java.time.Duration;

/** A bearer token that this server issued to {@code client}. */
public record AccessToken(String client, String value, Duration lifetime) {
  @Override
  public String toString() {
    return "AccessToken[client=%s, lifetime=%s]".formatted(client, lifetime);
  }
}

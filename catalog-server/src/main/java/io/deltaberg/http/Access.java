package io.deltaberg.http;

/**
 * What a caller needs before a route's handler runs. The target is the last thing that the path
 * names: a table or view, else a namespace, else a warehouse. A caller who cannot see the target
 * gets the 404 that a missing one gets; one who sees it but lacks the privilege gets 403.
 */
public enum Access {
  /** No token. The reply must say nothing about any warehouse. */
  PUBLIC,
  /** Any valid token. The path has no target, so the handler applies the grants. */
  SIGNED_IN,
  /** A grant on the target or on something inside it. The handler applies the grants to that. */
  SEE,
  READ,
  WRITE,
  ADMIN;

  /** Whether the path names a warehouse, or something in one. */
  boolean hasTarget() {
    return this != PUBLIC && this != SIGNED_IN;
  }
}

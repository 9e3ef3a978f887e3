package io.deltaberg.http;

/** The most that a request may hold. docs/rest-api.md states the same figures. */
final class RequestLimits {
  /** The request line and headers. Some identity providers' tokens reach 16 KB. */
  static final int HEAD_BYTES = 64 * 1024;

  static final int BODY_BYTES = 16 * 1024 * 1024;

  /** The token route reads its form before it knows the caller. */
  static final int FORM_BYTES = 64 * 1024;

  static final int NAMESPACE_DEPTH = 64;
  static final int NAME_LENGTH = 1024;

  private RequestLimits() {}
}

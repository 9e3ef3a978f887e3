package io.deltaberg.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Short, stable names for content. They are stored, so the algorithm is part of the format. */
public final class Digests {
  private Digests() {}

  public static String of(String text) {
    return of(text.getBytes(UTF_8));
  }

  /** The first 96 bits of the SHA-256 digest, in hex. */
  public static String of(byte[] bytes) {
    return HexFormat.of().formatHex(sha256(bytes), 0, 12);
  }

  public static byte[] sha256(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }
}

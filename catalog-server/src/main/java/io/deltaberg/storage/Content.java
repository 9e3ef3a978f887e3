package io.deltaberg.storage;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.function.Supplier;

/**
 * Bytes to store, which may be many gigabytes.
 *
 * @param source gives a fresh stream on each call, so that an upload can be retried
 */
public record Content(long length, Supplier<InputStream> source) {
  public static Content of(byte[] bytes) {
    return new Content(bytes.length, () -> new ByteArrayInputStream(bytes));
  }
}

package io.deltaberg.parquet;

import org.jspecify.annotations.Nullable;

/** A file's bytes are not Parquet. It never stands for a fault of the store, or of this server. */
public final class MalformedParquetException extends RuntimeException {
  public MalformedParquetException(String detail) {
    this(detail, null);
  }

  public MalformedParquetException(String detail, @Nullable Throwable cause) {
    super(detail, cause);
  }
}

package io.deltaberg.parquet;

import org.jspecify.annotations.Nullable;

/** A file's bytes are not Parquet. It never stands for a fault of the store, or of this server. */
public final class MalformedParquetException extends RuntimeException {
  private final String remedy;

  public MalformedParquetException(String detail) {
    this(detail, null);
  }

  public MalformedParquetException(String detail, @Nullable Throwable cause) {
    this(detail, "Restore the file from a backup, or remove it from the table", cause);
  }

  private MalformedParquetException(String detail, String remedy, @Nullable Throwable cause) {
    super(detail, cause);
    this.remedy = remedy;
  }

  /** For a sound file that uses a part of the format which Iceberg readers lack. */
  public static MalformedParquetException unsupported(String detail) {
    return new MalformedParquetException(
        detail, "Rewrite it as plain Parquet with a Delta writer", null);
  }

  public String remedy() {
    return remedy;
  }
}

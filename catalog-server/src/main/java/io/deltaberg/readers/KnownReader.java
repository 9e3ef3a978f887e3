package io.deltaberg.readers;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The readers whose faults are known. Spark's and Flink's versions are those of Iceberg Java. */
public enum KnownReader {
  SPARK("Spark with Iceberg", "1.12.0", "^Apache Iceberg "),
  FLINK("Flink with Iceberg", "1.12.0", null),
  TRINO("Trino", "483", null),
  PYICEBERG("PyIceberg", "0.11.1", "\\bPyIceberg[/ ]?"),
  POLARS("Polars", "1.44", null),
  DAFT("Daft", "0.6.13", null),
  CLICKHOUSE("ClickHouse", "26.7", "\\bClickHouse[/ ]?"),
  DUCKDB("DuckDB", "1.5.1", "\\bduckdb[/ ]?");

  private final String title;
  private final String reference;
  private final @Nullable String announcement;

  /**
   * @param announcement a pattern for what precedes the version in a request's header; null if the
   *     reader sends only the name of the library that it loads tables with
   */
  KnownReader(String title, String reference, @Nullable String announcement) {
    this.title = title;
    this.reference = reference;
    this.announcement = announcement;
  }

  /** As users type it. */
  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String title() {
    return title;
  }

  /** The version that reports speak of, unless they are asked about another. */
  public String referenceVersion() {
    return reference;
  }

  /** The reader that the server takes this one for, which is itself if it gives its own name. */
  public KnownReader loadsAs() {
    return switch (this) {
      case POLARS, DAFT -> PYICEBERG;
      case FLINK, TRINO -> SPARK;
      case SPARK, PYICEBERG, CLICKHOUSE, DUCKDB -> this;
    };
  }

  /** Empty if the header does not name this reader. */
  Optional<ReaderVersion> versionIn(String header) {
    if (announcement == null) {
      return Optional.empty();
    }
    Matcher match = Pattern.compile(announcement, Pattern.CASE_INSENSITIVE).matcher(header);
    return match.find()
        ? Optional.of(ReaderVersion.of(header.substring(match.end())))
        : Optional.empty();
  }
}

package io.deltaberg.readers;

import static io.deltaberg.readers.KnownReader.CLICKHOUSE;
import static io.deltaberg.readers.KnownReader.DAFT;
import static io.deltaberg.readers.KnownReader.DUCKDB;
import static io.deltaberg.readers.KnownReader.FLINK;
import static io.deltaberg.readers.KnownReader.POLARS;
import static io.deltaberg.readers.KnownReader.PYICEBERG;
import static io.deltaberg.readers.KnownReader.SPARK;
import static io.deltaberg.readers.KnownReader.TRINO;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one reader gets wrong on tables that have one trait. {@link #ALL} drives the server's
 * replies, {@code inspect}, the web page, and the table in {@code docs/readers.md}.
 *
 * @param since the first version with the fault; null if all older ones have it
 * @param fixedIn the first version known to be free of it; null if none is, so that all newer ones
 *     count as faulty
 * @param symptom what the reader does, as a phrase that follows its name
 * @param link the upstream report, if one is known
 */
public record ReaderFault(
    KnownReader reader,
    @Nullable String since,
    @Nullable String fixedIn,
    Trait trait,
    Effect effect,
    String symptom,
    Cure cure,
    @Nullable String link) {

  /** What becomes of a read, and so of the load before it. */
  public enum Effect {
    /** Right once vectorized reads are off, so the reply turns them off. */
    NEEDS_ROW_READER,
    /** Right once the reply leaves out where to renew its credential. */
    NEEDS_FIXED_CREDENTIAL,
    /**
     * Right once it ignores the bounds of decimals, which a spare schema in the reply makes it do.
     */
    NEEDS_SPARE_SCHEMA,
    /** An error, which misleads nobody, so the table is served. */
    FAILS,
    /** Wrong values and no error, so the load is refused. */
    MISREADS
  }

  /** The setting that takes the trait away. */
  public enum Cure {
    NONE,
    COPY_WHEN_NEEDED,
    COPY_PORTABLE,
    EXCLUDE_COLUMNS,
    NO_METADATA_ROOT
  }

  public static final List<ReaderFault> ALL =
      List.of(
          needsRowReader(Trait.INT96, "garbles them in vectorized reads")
              .before("1.12.0")
              .see("apache/iceberg/issues/13485"),
          needsRowReader(Trait.NEWER_ENCODINGS, "fails in vectorized reads").before("1.11.0"),
          needsRowReader(Trait.RLE_BOOLEANS, "fails in vectorized reads"),
          needsRowReader(Trait.BINARY_DECIMALS, "fails in vectorized reads"),
          needsRowReader(Trait.FIXED_LENGTH_BINARY, "fails in vectorized reads"),
          needsRowReader(Trait.VARIANT, "fails in vectorized reads, if it lies in a struct"),
          new ReaderFault(
              SPARK,
              "1.7.0",
              "1.9.0",
              Trait.RENEWABLE_CREDENTIAL,
              Effect.NEEDS_FIXED_CREDENTIAL,
              "fails on its first read from S3",
              Cure.NONE,
              null),
          fails(SPARK, Trait.RARE_CODEC, "lacks the codec", Cure.COPY_WHEN_NEEDED),
          fails(SPARK, Trait.RESERVED_NAME, "cannot select the column", Cure.EXCLUDE_COLUMNS),
          fails(FLINK, Trait.INT96, "cannot read them", Cure.COPY_PORTABLE),
          fails(FLINK, Trait.VARIANT, "cannot filter by it", Cure.NONE),
          fails(FLINK, Trait.RARE_CODEC, "lacks the codec", Cure.COPY_WHEN_NEEDED),
          fails(TRINO, Trait.INT96, "cannot read them", Cure.COPY_PORTABLE)
              .before("483")
              .see("trinodb/trino/pull/22781"),
          fails(TRINO, Trait.RARE_CODEC, "lacks Brotli", Cure.COPY_WHEN_NEEDED),
          fails(TRINO, Trait.DOUBLE_STORED_AS_FLOAT, "cannot filter by it", Cure.EXCLUDE_COLUMNS),
          misreads(
                  TRINO,
                  Trait.NESTED_VARIANT,
                  "reads some as NULL, after a NULL struct",
                  Cure.EXCLUDE_COLUMNS)
              .see("trinodb/trino/pull/30613"),
          fails(TRINO, Trait.VARIANT, "cannot read it if it is shredded", Cure.EXCLUDE_COLUMNS),
          misreads(PYICEBERG, Trait.ABSENT_ZERO_PARTITION, "reads it as NULL", Cure.COPY_PORTABLE)
              .before("0.12.0"),
          misreads(
                  PYICEBERG,
                  Trait.INEXACT_DOUBLE_PARTITION,
                  "rounds it to a float, in rows and in filters",
                  Cure.EXCLUDE_COLUMNS)
              .see("apache/iceberg-python/pull/3808"),
          misreads(
              PYICEBERG,
              Trait.DOUBLE_STORED_AS_FLOAT,
              "rounds a filter's value to a float",
              Cure.EXCLUDE_COLUMNS),
          misreads(PYICEBERG, Trait.FAR_INT96, "reads 9999-12-31 as 1816", Cure.COPY_PORTABLE),
          misreads(
              PYICEBERG,
              Trait.NULL_COLLECTION_OF_STRUCTS,
              "reads NULL as empty",
              Cure.EXCLUDE_COLUMNS),
          misreads(
              PYICEBERG,
              Trait.RENAMED_IN_NESTED_COLLECTION,
              "reads it as NULL",
              Cure.EXCLUDE_COLUMNS),
          fails(PYICEBERG, Trait.VARIANT, "cannot load the table", Cure.EXCLUDE_COLUMNS),
          fails(
              PYICEBERG,
              Trait.UNUSUAL_TYPE,
              "cannot read it, or filter by it",
              Cure.COPY_WHEN_NEEDED),
          fails(PYICEBERG, Trait.URL_CHARACTER_IN_PATH, "does not find the file", Cure.NONE),
          fails(PYICEBERG, Trait.DOTTED_NAME, "cannot filter by it", Cure.NONE),
          new ReaderFault(
              POLARS,
              null,
              null,
              Trait.DECIMAL,
              Effect.NEEDS_SPARE_SCHEMA,
              "loses rows on filters, where a bound is negative or missing",
              Cure.NONE,
              null),
          fails(POLARS, Trait.VARIANT, "cannot load the table", Cure.EXCLUDE_COLUMNS),
          fails(POLARS, Trait.NO_FIELD_IDS, "cannot read them", Cure.COPY_PORTABLE),
          fails(POLARS, Trait.BINARY_DECIMALS, "cannot read them", Cure.COPY_PORTABLE),
          fails(POLARS, Trait.UNUSUAL_TYPE, "cannot read an ENUM", Cure.COPY_WHEN_NEEDED),
          fails(POLARS, Trait.NARROW_DECIMAL, "cannot read it", Cure.EXCLUDE_COLUMNS),
          misreads(POLARS, Trait.FAR_INT96, "reads 9999-12-31 as 2262", Cure.COPY_PORTABLE),
          fails(DAFT, Trait.VARIANT, "cannot load the table", Cure.EXCLUDE_COLUMNS),
          misreads(DAFT, Trait.NO_FIELD_IDS, "reads their columns as NULL", Cure.COPY_PORTABLE)
              .see("Eventual-Inc/Daft/issues/7445"),
          misreads(
                  CLICKHOUSE, Trait.ABSENT_PARTITION_COLUMN, "reads it as NULL", Cure.COPY_PORTABLE)
              .see("ClickHouse/ClickHouse/issues/110216"),
          misreads(CLICKHOUSE, Trait.OTHER_NAME_WITHOUT_ID, "reads it as NULL", Cure.COPY_PORTABLE),
          misreads(CLICKHOUSE, Trait.NULL_NESTED, "reads NULL as empty", Cure.EXCLUDE_COLUMNS),
          misreads(
              CLICKHOUSE, Trait.REUSED_NAME, "filters older files by that other column", Cure.NONE),
          fails(CLICKHOUSE, Trait.UNKNOWN_FIELD_ID, "cannot read them", Cure.COPY_PORTABLE),
          fails(CLICKHOUSE, Trait.FAR_INT96, "cannot read them", Cure.COPY_PORTABLE),
          fails(CLICKHOUSE, Trait.FAR_DATE, "cannot read them", Cure.EXCLUDE_COLUMNS),
          fails(CLICKHOUSE, Trait.VARIANT, "does not find the table", Cure.EXCLUDE_COLUMNS),
          fails(
              CLICKHOUSE,
              Trait.METADATA_ROOT,
              "reads only inside the table's folder",
              Cure.NO_METADATA_ROOT),
          misreads(
                  DUCKDB, Trait.UNCOUNTED_NULLS, "loses rows on IS NULL and IS NOT NULL", Cure.NONE)
              .before("1.5.2")
              .see("duckdb/duckdb-iceberg/issues/782"),
          misreads(DUCKDB, Trait.WIDE_DECIMAL_BOUNDS, "loses rows on filters", Cure.EXCLUDE_COLUMNS)
              .before("1.5.2"),
          fails(DUCKDB, Trait.VARIANT, "cannot load the table", Cure.EXCLUDE_COLUMNS)
              .before("1.5.2"));

  /** The faults of one version of a reader. */
  public static List<ReaderFault> of(KnownReader reader, ReaderVersion version) {
    return ALL.stream()
        .filter(fault -> fault.reader == reader && fault.appliesTo(version))
        .toList();
  }

  /** Whether the server refuses some reader a table for this trait. */
  public static boolean refusesFor(Trait trait) {
    return ALL.stream().anyMatch(fault -> fault.trait == trait && fault.isRefused());
  }

  /** A reader that gives another's name is refused only for the faults that the two share. */
  public boolean isRefused() {
    return effect == Effect.MISREADS
        && ALL.stream()
            .anyMatch(
                other ->
                    other.reader == reader.loadsAs()
                        && other.trait == trait
                        && other.effect == effect);
  }

  private boolean appliesTo(ReaderVersion version) {
    return (since == null || !version.isBefore(ReaderVersion.of(since)))
        && (fixedIn == null || version.isBefore(ReaderVersion.of(fixedIn)));
  }

  private static ReaderFault needsRowReader(Trait trait, String symptom) {
    return new ReaderFault(
        SPARK, null, null, trait, Effect.NEEDS_ROW_READER, symptom, Cure.NONE, null);
  }

  private static ReaderFault fails(KnownReader reader, Trait trait, String symptom, Cure cure) {
    return new ReaderFault(reader, null, null, trait, Effect.FAILS, symptom, cure, null);
  }

  private static ReaderFault misreads(KnownReader reader, Trait trait, String symptom, Cure cure) {
    return new ReaderFault(reader, null, null, trait, Effect.MISREADS, symptom, cure, null);
  }

  private ReaderFault before(String fix) {
    return new ReaderFault(reader, since, fix, trait, effect, symptom, cure, link);
  }

  private ReaderFault see(String pathOnGitHub) {
    return new ReaderFault(
        reader, since, fixedIn, trait, effect, symptom, cure, "https://github.com/" + pathOnGitHub);
  }
}

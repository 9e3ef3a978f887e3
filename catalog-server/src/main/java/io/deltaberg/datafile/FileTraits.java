package io.deltaberg.datafile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.MapMaker;
import com.google.common.primitives.Ints;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.parquet.ColumnFacts;
import io.deltaberg.parquet.FileFacts;
import io.deltaberg.parquet.MalformedParquetException;
import io.deltaberg.parquet.ParquetValues;
import io.deltaberg.readers.Trait;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.ColumnBounds;
import io.deltaberg.translate.values.FileMetrics;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Finds the traits of data files as they are served, for one translation. The log and the footer
 * settle most. Where they cannot, one column is read, within a budget; past that, a file is taken
 * to have the trait. Thread-safe.
 */
public final class FileTraits {
  /**
   * @param column a field id, or {@link FileVerdict#WHOLE_FILE}
   */
  public record Found(Trait trait, int column) {}

  /**
   * One addition of a file, with all that is known of it.
   *
   * @param copied whether readers get a repaired copy in its place
   */
  public record Subject(
      AddFile file,
      FileJudge.Partitioning partitioning,
      FileFacts facts,
      FileJudge.Judgement judgement,
      boolean copied) {}

  /** Arrow holds INT96 as a long of nanoseconds, which reaches this far either side of 1970. */
  private static final long NANOSECOND_RANGE_MICROS = Long.MAX_VALUE / 1000;

  private static final long FIRST_NEAR_DAY = LocalDate.of(1900, 1, 1).toEpochDay();
  private static final long LAST_NEAR_DAY = LocalDate.of(2299, 12, 31).toEpochDay();

  private static final String FITS_NANOSECONDS = "fits nanoseconds";

  /** These count a NULL list among the NULLs of the columns inside it. Others may not. */
  private static final List<String> WRITERS_THAT_COUNT_NULL_LISTS =
      List.of("parquet-mr", "parquet-rs", "delta-rs");

  private final SchemaHistory history;
  private final Predicate<Found> isSettled;
  private final Map<FileVerdict, LayoutTraits> ofFiles = new MapMaker().weakKeys().makeMap();
  private final Map<FileVerdict, LayoutTraits> ofCopies = new MapMaker().weakKeys().makeMap();

  private final Budget budget = new Budget(2_000, 100_000_000);

  /** Far more tables have such columns, and only ClickHouse needs to know. */
  private final Budget budgetForAnyNested = new Budget(200, 10_000_000);

  /**
   * @param isSettled tells what need not be looked for, since finding it again would change nothing
   */
  public FileTraits(SchemaHistory history, Predicate<Found> isSettled) {
    this.history = history;
    this.isSettled = isSettled;
  }

  /** The traits of a file, apart from the settled ones. */
  public List<Found> of(Subject subject, ValueScans scans) {
    LayoutTraits layout =
        (subject.copied() ? ofCopies : ofFiles)
            .computeIfAbsent(
                subject.judgement().verdict(),
                verdict -> new LayoutTraits(history, verdict, subject.copied()));
    Search search = new Search(subject, layout, scans);
    layout.shared.forEach(each -> search.note(each.trait(), each.column(), () -> true));
    String path = subject.file().path();
    search.note(
        Trait.URL_CHARACTER_IN_PATH,
        FileVerdict.WHOLE_FILE,
        () -> path.indexOf('#') >= 0 || path.indexOf('?') >= 0);
    if (subject.facts().rows() > 0) {
      search.examinePartition();
      search.examineValues();
    }
    return search.found;
  }

  /** Bounds how long the scans of one translation can hold up a load. */
  private record Budget(Allowance readings, Allowance reopenings) {
    Budget(long columns, long rows) {
      this(new Allowance(columns, rows), new Allowance(columns, rows));
    }

    /** Stored facts that lack a scan make the file be opened again, and then it is scanned. */
    boolean take(ValueScans scans, long rows) {
      Allowance left = scans.canRead() ? readings : reopenings;
      return left.columns().decrementAndGet() >= 0 && left.rows().addAndGet(-rows) >= 0;
    }
  }

  private record Allowance(AtomicLong columns, AtomicLong rows) {
    Allowance(long columns, long rows) {
      this(new AtomicLong(columns), new AtomicLong(rows));
    }
  }

  /** The search of one file. */
  private final class Search {
    private final Subject subject;
    private final LayoutTraits layout;
    private final ValueScans scans;
    private final FileMetrics published;
    private final List<Found> found = new ArrayList<>();

    Search(Subject subject, LayoutTraits layout, ValueScans scans) {
      this.subject = subject;
      this.layout = layout;
      this.scans = scans;
      FileJudge.Judgement judgement = subject.judgement();
      this.published = judgement.logHolds() ? judgement.logged() : FileMetrics.NONE;
    }

    void note(Trait trait, int column, BooleanSupplier holds) {
      Found candidate = new Found(trait, column);
      if (!isSettled.test(candidate) && holds.getAsBoolean()) {
        found.add(candidate);
      }
    }

    void examinePartition() {
      List<Integer> columns = subject.partitioning().columns();
      StructLike partition;
      try {
        partition = subject.partitioning().values().of(subject.file().partitionValues());
      } catch (UnservableException noValue) {
        // No snapshot will hold such a file.
        return;
      }
      for (int i = 0; i < columns.size(); i++) {
        int id = columns.get(i);
        Object value = partition.get(i, Object.class);
        if (value == null) {
          continue;
        }
        note(Trait.ABSENT_PARTITION_COLUMN, id, () -> !layout.holds(id));
        note(Trait.ABSENT_ZERO_PARTITION, id, () -> !layout.holds(id) && isZero(value));
        note(
            Trait.INEXACT_DOUBLE_PARTITION,
            id,
            () -> value instanceof Double real && !real.equals((double) real.floatValue()));
        note(
            Trait.FAR_INT96,
            id,
            () ->
                layout.holdsPartitionAsInt96(id)
                    && value instanceof Long micros
                    && !fitsNanoseconds(micros));
        note(
            Trait.FAR_DATE,
            id,
            () -> Types.DateType.get().equals(history.type(id)) && isFarDay((Integer) value));
        note(Trait.WIDE_DECIMAL_BOUNDS, id, () -> LayoutTraits.isWideDecimal(history.type(id)));
      }
    }

    void examineValues() {
      layout.int96.forEach((id, column) -> note(Trait.FAR_INT96, id, () -> mayLieFar(id, column)));
      layout.dates.forEach((id, column) -> note(Trait.FAR_DATE, id, () -> hasFarDate(column)));
      for (LayoutTraits.Nested each : layout.nested) {
        if (LayoutTraits.isCollectionOfStructs(history.type(each.id()))) {
          note(Trait.NULL_COLLECTION_OF_STRUCTS, each.id(), () -> mayBeNull(each, budget));
        }
        note(Trait.NULL_NESTED, each.id(), () -> mayBeNull(each, budgetForAnyNested));
      }
      // The judge does not read the bounds of every type, so any statistics count as bounds here.
      if (published.isKnown() && mayHaveBounds()) {
        note(Trait.UNCOUNTED_NULLS, FileVerdict.WHOLE_FILE, this::lacksNullCount);
        layout.wideDecimals.forEach(id -> note(Trait.WIDE_DECIMAL_BOUNDS, id, () -> true));
      }
    }

    private boolean mayHaveBounds() {
      return published.lower().size() > 0
          || new String(subject.file().stats().get(), UTF_8).contains("minValues");
    }

    private boolean lacksNullCount() {
      return !layout.areAllCounted(
          Ints.concat(Ints.toArray(subject.partitioning().columns()), published.nulls().ids()));
    }

    /** INT96 has no usable statistics in a footer, apart from its null count. */
    private boolean mayLieFar(int id, int column) {
      Long lower = timestamp(published.lower(), id);
      Long upper = timestamp(published.upper(), id);
      if (upper != null && !fitsNanoseconds(upper)) {
        return true;
      }
      if (lower != null && upper != null) {
        return !fitsNanoseconds(lower);
      }
      boolean flat = subject.facts().layout().columns().get(column).getMaxRepetitionLevel() == 0;
      if (flat && subject.facts().columns().get(column).nulls() == subject.facts().rows()) {
        return false;
      }
      return scanOrAssume(
          budget,
          column,
          FITS_NANOSECONDS,
          () ->
              scans.least(
                      column,
                      FITS_NANOSECONDS,
                      value -> fitsNanoseconds(ParquetValues.int96Micros((Binary) value)) ? 1 : 0,
                      1)
                  == 0);
    }

    /** A reader only fails on these, so the footer's word is enough. */
    private boolean hasFarDate(int column) {
      ColumnFacts values = subject.facts().columns().get(column);
      return values.hasRange() && (isFarDay(values.min()) || isFarDay(values.max()));
    }

    private boolean mayBeNull(LayoutTraits.Nested nested, Budget limit) {
      FileFacts facts = subject.facts();
      boolean countsNullLists =
          WRITERS_THAT_COUNT_NULL_LISTS.stream().anyMatch(facts.layout().writer()::startsWith);
      for (int leaf : nested.leaves()) {
        boolean counted =
            countsNullLists || facts.layout().columns().get(leaf).getMaxRepetitionLevel() == 0;
        if (counted && facts.columns().get(leaf).nulls() == 0) {
          return false;
        }
      }
      int column = nested.leaves().get(0);
      return scanOrAssume(
          limit,
          column,
          ValueScans.levelMeasure(nested.nullLevel()),
          () -> scans.hasLevel(column, nested.nullLevel()));
    }

    /** What a scan finds, or true if it would pass the budget or the column cannot be decoded. */
    private boolean scanOrAssume(Budget limit, int column, String measure, BooleanSupplier scan) {
      try {
        return (!scans.knows(column, measure) && !limit.take(scans, subject.facts().rows()))
            || scan.getAsBoolean();
      } catch (MalformedParquetException undecodable) {
        return true;
      }
    }
  }

  private static @Nullable Long timestamp(ColumnBounds bounds, int id) {
    ByteBuffer bound = bounds.find(id);
    return bound == null ? null : Conversions.fromByteBuffer(Types.LongType.get(), bound);
  }

  /** Whether ClickHouse's widest type for dates cannot hold the day. */
  private static boolean isFarDay(long day) {
    return day < FIRST_NEAR_DAY || day > LAST_NEAR_DAY;
  }

  private static boolean fitsNanoseconds(long micros) {
    return micros >= -NANOSECOND_RANGE_MICROS && micros <= NANOSECOND_RANGE_MICROS;
  }

  /** Whether Python takes the value for false. Dates and times are numbers here. */
  private static boolean isZero(Object value) {
    return value.equals(false)
        || (value instanceof Number number && number.doubleValue() == 0)
        || (value instanceof CharSequence text && text.length() == 0)
        || (value instanceof ByteBuffer bytes && !bytes.hasRemaining());
  }
}

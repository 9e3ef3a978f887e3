package io.deltaberg.catalog;

import static java.util.Objects.requireNonNull;

import io.deltaberg.catalog.TableStatus.State;
import io.deltaberg.concurrent.JobDeferredException;
import io.deltaberg.readers.KnownReader;
import io.deltaberg.table.CopyBudget;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One warehouse's meters. No label names a table, so their number stays small. */
final class WarehouseMeters {
  enum Load {
    CACHED,
    TRANSLATED,
    REFUSED,
    MISSING,
    BUSY,
    FAILED
  }

  private static final Duration[] BUCKETS =
      LongStream.of(10, 50, 250, 1_000, 5_000, 15_000, 50_000, 300_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final List<Counter> loads;
  private final List<Timer> translations;
  private final Counter refusals;
  private final Map<KnownReader, Counter> readerRefusals = new EnumMap<>(KnownReader.class);

  WarehouseMeters(
      MeterRegistry registry,
      String warehouse,
      Collection<ServedTable> tables,
      CopyBudget copies,
      Clock clock) {
    Tags tags = Tags.of("warehouse", warehouse);
    loads =
        Stream.of(Load.values())
            .map(
                outcome ->
                    Counter.builder("deltaberg.loads")
                        .description("Loads of Delta tables")
                        .tags(tags.and("outcome", label(outcome)))
                        .register(registry))
            .toList();
    translations =
        Stream.of(TableJob.values())
            .map(
                work ->
                    Timer.builder("deltaberg.translation")
                        .description("Time spent translating, not waiting for a turn")
                        .tags(tags.and("kind", label(work)))
                        .serviceLevelObjectives(BUCKETS)
                        .register(registry))
            .toList();
    refusals =
        Counter.builder("deltaberg.refusals")
            .description("Translations that ended in a refusal")
            .tags(tags)
            .register(registry);
    for (KnownReader reader : KnownReader.values()) {
      if (reader.loadsAs() == reader) {
        readerRefusals.put(
            reader,
            Counter.builder("deltaberg.reader.refusals")
                .description("Loads refused to a reader that would misread the table")
                .tags(tags.and("reader", reader.id()))
                .register(registry));
      }
    }
    Gauge.builder(
            "deltaberg.columns.left.out",
            () -> tables.stream().mapToInt(ServedTable::leftOutColumns).sum())
        .description("Columns of loaded tables that unservable-columns excludes")
        .tags(tags)
        .register(registry);
    for (State state : List.of(State.CURRENT, State.BEHIND, State.REFUSED)) {
      Gauge.builder(
              "deltaberg.tables",
              () -> tables.stream().filter(table -> table.status().state() == state).count())
          .description("Tables that this process has loaded, by what it last learned")
          .tags(tags.and("state", label(state)))
          .register(registry);
    }
    Gauge.builder("deltaberg.copies", copies::totalBytes)
        .description("What repaired copies take in storage, with those being written")
        .baseUnit("bytes")
        .tags(tags)
        .register(registry);
    Gauge.builder("deltaberg.lag", () -> lagMillis(tables, clock) / 1000.0)
        .description("The longest that any table has been known to be behind its log")
        .baseUnit("seconds")
        .tags(tags)
        .register(registry);
  }

  private static long lagMillis(Collection<ServedTable> tables, Clock clock) {
    return tables.stream()
        .map(table -> table.status().behindSince())
        .filter(Objects::nonNull)
        .mapToLong(since -> clock.millis() - since.toEpochMilli())
        .max()
        .orElse(0);
  }

  @SuppressWarnings("EnumOrdinal") // The list was made from values().
  void count(Load outcome) {
    loads.get(outcome.ordinal()).increment();
  }

  /** A run that ends to wait for heap is not counted, because the job will run again. */
  @SuppressWarnings("EnumOrdinal")
  <T> T time(TableJob job, Supplier<T> work) {
    Timer.Sample sample = Timer.start();
    boolean deferred = false;
    try {
      return work.get();
    } catch (JobDeferredException e) {
      deferred = true;
      throw e;
    } finally {
      if (!deferred) {
        sample.stop(translations.get(job.ordinal()));
      }
    }
  }

  void countRefusal(KnownReader reader) {
    requireNonNull(readerRefusals.get(reader)).increment();
  }

  void countRefusal() {
    refusals.increment();
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}

package io.deltaberg.directory.metastore;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.directory.metastore.MetastoreClient.Schema;
import io.deltaberg.storage.StorageDeniedException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a catalog has said, for as long as {@code catalog.cache} allows. It is asked again only when
 * an answer is needed, so an idle server makes no calls. Thread-safe.
 */
final class MetastoreCache {
  private static final Logger LOG = LoggerFactory.getLogger(MetastoreCache.class);

  /** Loads wait for a new survey only if the last one took less than this. */
  private static final Duration QUICK_SURVEY = Duration.ofSeconds(2);

  /** A slow survey is repeated at most once in this many times its length. */
  private static final int SLOW_SURVEY_SPACING = 10;

  private enum Question {
    SCHEMAS,
    SURVEY
  }

  private record Schemas(Instant askedAt, SortedMap<String, Schema> byName) {}

  /**
   * One listing of the whole catalog.
   *
   * @param askedAt when the oldest of its parts was asked for
   * @param denied the schemas that our identity may not list, with the catalog's words
   */
  record Survey(Instant askedAt, Duration took, Map<String, String> denied) {}

  private final MetastoreClient client;
  private final MetastoreCalls calls;
  private final Duration life;
  private final Parallel parallel;
  private final InstantSource clock;
  private final RegistrationIndex index = new RegistrationIndex();
  private final Map<String, Instant> listedAt = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable Survey> survey = new AtomicReference<>();
  private volatile @Nullable Schemas schemas;

  MetastoreCache(
      MetastoreClient client,
      MetastoreCalls calls,
      Duration life,
      Parallel parallel,
      InstantSource clock) {
    this.client = client;
    this.calls = calls;
    this.life = life;
    this.parallel = parallel;
    this.clock = clock;
  }

  RegistrationIndex index() {
    return index;
  }

  boolean isFresh(Instant askedAt) {
    return isWithin(askedAt, life);
  }

  private boolean isWithin(Instant askedAt, Duration limit) {
    Duration age = Duration.between(askedAt, clock.instant());
    return !age.isNegative() && age.compareTo(limit) < 0;
  }

  /** By name. */
  SortedMap<String, Schema> schemas() {
    Schemas known = schemas;
    return known != null && isFresh(known.askedAt())
        ? known.byName()
        : calls.shared(Question.SCHEMAS, this::listSchemas);
  }

  private SortedMap<String, Schema> listSchemas() {
    Instant askedAt = clock.instant();
    SortedMap<String, Schema> byName = new TreeMap<>();
    calls
        .allPages(token -> Optional.of(client.schemas(token)))
        .orElseThrow()
        .forEach(schema -> byName.put(schema.name(), schema));
    for (String schema : index.schemas()) {
      if (!byName.containsKey(schema)) {
        index.replace(schema, List.of(), askedAt);
        listedAt.remove(schema);
      }
    }
    schemas = new Schemas(askedAt, byName);
    return byName;
  }

  /** Tables of every kind, in no order. Empty if the schema is gone. */
  @CanIgnoreReturnValue
  Optional<List<Registration>> tables(String schema) {
    Instant askedAt = listedAt.get(schema);
    boolean exists =
        (askedAt != null && isFresh(askedAt)) || calls.shared(schema, () -> listTables(schema));
    return exists ? Optional.of(index.in(schema)) : Optional.empty();
  }

  private boolean listTables(String schema) {
    Instant askedAt = clock.instant();
    Optional<List<MetastoreTable>> tables = calls.allPages(token -> client.tables(schema, token));
    // Such a record would be filed under its own schema, and this listing would come out short.
    if (tables.orElse(List.of()).stream().anyMatch(table -> !table.schema().equals(schema))) {
      throw new MetastoreUnavailableException(
          "The catalog's listing of a schema holds a table of another", null);
    }
    index.replace(
        schema,
        tables.orElse(List.of()).stream().map(table -> new Registration(table, askedAt)).toList(),
        askedAt);
    if (tables.isPresent()) {
      listedAt.put(schema, askedAt);
    }
    return tables.isPresent();
  }

  /** The table of exactly this name. That there is none is not remembered. */
  Optional<Registration> table(String schema, String name) {
    Registration known = index.get(schema, name);
    return known != null && isFresh(known.askedAt())
        ? Optional.of(known)
        : tableAgain(schema, name);
  }

  Optional<Registration> tableAgain(String schema, String name) {
    return match(schema, name).filter(found -> found.table().path().equals(List.of(schema, name)));
  }

  /** Asks which table the catalog matches with a name. It may be spelled differently. */
  private Optional<Registration> match(String schema, String name) {
    return calls.shared(
        List.of(schema, name),
        () -> {
          Instant askedAt = clock.instant();
          Optional<Registration> found =
              calls
                  .call(() -> client.table(schema, name))
                  .map(table -> new Registration(table, askedAt));
          found.ifPresentOrElse(index::put, () -> index.remove(schema, name, askedAt));
          return found;
        });
  }

  /**
   * Makes sure that the index knows where all tables lie. In a catalog too large to list quickly,
   * only the first load waits for that, and later surveys run in the background.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failure.
  void requireSurvey() {
    Survey last = survey.get();
    if (last != null && isFresh(last.askedAt())) {
      return;
    }
    if (last == null || last.took().compareTo(QUICK_SURVEY) < 0) {
      survey();
    } else if (!isWithin(last.askedAt(), last.took().multipliedBy(SLOW_SURVEY_SPACING))
        && survey.compareAndSet(last, new Survey(clock.instant(), last.took(), last.denied()))) {
      parallel.start(this::surveyInBackground);
    }
  }

  private void surveyInBackground() {
    try {
      survey();
    } catch (RuntimeException e) {
      LOG.warn("The catalog could not be listed: {}", e.getMessage());
    }
  }

  /** Lists every schema whose listing is not fresh. */
  @CanIgnoreReturnValue
  Survey survey() {
    return calls.shared(
        Question.SURVEY,
        () -> {
          Instant askedAt = clock.instant();
          Map<String, String> denied = new ConcurrentHashMap<>();
          parallel.forEach(
              schemas().values().stream()
                  .filter(schema -> schema.notListed() == null)
                  .map(Schema::name)
                  .toList(),
              MetastoreClient.CONNECTIONS,
              schema -> {
                try {
                  tables(schema);
                } catch (StorageDeniedException e) {
                  denied.put(schema, String.valueOf(e.getMessage()));
                }
              });
          Instant oldest =
              listedAt.values().stream().filter(this::isFresh).reduce(askedAt, Comparators::min);
          Survey done =
              new Survey(
                  Comparators.min(oldest, requireNonNull(schemas).askedAt()),
                  Duration.between(askedAt, clock.instant()),
                  denied);
          survey.set(done);
          return done;
        });
  }
}

package io.deltaberg.directory.metastore;

import com.google.common.collect.Comparators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.directory.metastore.MetastoreClient.Page;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls a catalog considerately. Callers with the same question share a call, a listing is followed
 * to its end, and nothing is asked while a {@code Retry-After} runs. Thread-safe.
 */
public final class MetastoreCalls {
  /** A catalog that asks for more is tried again after this, in case it misspoke. */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  private static final int MAX_PAGES = 100_000;

  private record Pause(Instant until, MetastoreUnavailableException cause) {}

  private final InstantSource clock;
  private final Map<Object, CompletableFuture<?>> running = new ConcurrentHashMap<>();
  private volatile @Nullable Pause pause;

  public MetastoreCalls(InstantSource clock) {
    this.clock = clock;
  }

  public <T> T call(Supplier<T> call) {
    Pause current = pause;
    Instant now = clock.instant();
    if (current != null && now.isBefore(current.until())) {
      throw new MetastoreUnavailableException(
          String.valueOf(current.cause().getMessage()),
          Duration.between(now, current.until()),
          current.cause());
    }
    try {
      return call.get();
    } catch (MetastoreUnavailableException e) {
      if (!e.retryAfter().isZero()) {
        pause = new Pause(clock.instant().plus(Comparators.min(e.retryAfter(), LONGEST_PAUSE)), e);
      }
      throw e;
    }
  }

  /** The items of every page. Empty if a page is, which says that the listed thing is gone. */
  <T> Optional<List<T>> allPages(Function<@Nullable String, Optional<Page<T>>> listing) {
    List<T> items = new ArrayList<>();
    Set<String> tokens = new HashSet<>();
    String token = null;
    while (true) {
      String asked = token;
      Optional<Page<T>> page = call(() -> listing.apply(asked));
      if (page.isEmpty()) {
        return Optional.empty();
      }
      items.addAll(page.get().items());
      token = page.get().next();
      if (token == null || token.isEmpty()) {
        return Optional.of(items);
      }
      if (!tokens.add(token) || tokens.size() > MAX_PAGES) {
        throw new MetastoreUnavailableException("The catalog's listing does not end", null);
      }
    }
  }

  /** Does the work, unless another thread is doing the work of an equal question. */
  @CanIgnoreReturnValue
  @SuppressWarnings("unchecked") // Equal questions have the same type of answer.
  public <T> T shared(Object question, Supplier<T> work) {
    CompletableFuture<T> mine = new CompletableFuture<>();
    CompletableFuture<T> theirs = (CompletableFuture<T>) running.putIfAbsent(question, mine);
    if (theirs != null) {
      return Futures.join(theirs);
    }
    CompletableFuture<T> done = CompletableFuture.supplyAsync(work, Runnable::run);
    running.remove(question);
    return Futures.join(mine.completeAsync(() -> Futures.join(done), Runnable::run));
  }
}

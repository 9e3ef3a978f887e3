package io.deltaberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Shows that work needs no more than some round trips in sequence. Each call is held until all of
 * its round have been made, so the work can end only if none of them waits for another's answer.
 */
final class CallRounds {
  private record Round(List<String> awaited, CompletableFuture<Void> answered) {}

  private final List<Round> rounds = new ArrayList<>();
  private final List<String> unexpected = new ArrayList<>();

  /** Adds a round, with a pattern for each of its calls. */
  CallRounds then(String... patterns) {
    rounds.add(new Round(new ArrayList<>(List.of(patterns)), new CompletableFuture<>()));
    return this;
  }

  void areAllThatIsNeededBy(WatchedStorage storage, Runnable work) {
    storage.beforeEachCall(call -> arrive(call).orTimeout(2, TimeUnit.MINUTES).join());
    work.run();
    storage.beforeEachCall(call -> {});
    assertThat(unexpected).isEmpty();
    assertThat(rounds).flatExtracting(Round::awaited).isEmpty();
  }

  private synchronized CompletableFuture<Void> arrive(String call) {
    Round round =
        rounds.stream().filter(each -> !each.answered().isDone()).findFirst().orElse(null);
    String pattern =
        round == null
            ? null
            : round.awaited().stream().filter(call::matches).findFirst().orElse(null);
    if (pattern == null) {
      unexpected.add(call);
      rounds.forEach(each -> each.answered().complete(null));
      return CompletableFuture.completedFuture(null);
    }
    round.awaited().remove(pattern);
    if (round.awaited().isEmpty()) {
      round.answered().complete(null);
    }
    return round.answered();
  }
}

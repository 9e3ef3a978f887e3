package io.deltaberg.delta.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class StatsSpoolTest {
  @Property(seed = "8", tries = 60)
  void givesBackEachFilesBytesAndThenItsBudget(
      @ForAll @Size(max = 40) List<@IntRange(max = 300_000) Integer> lengths,
      @ForAll @IntRange(max = 4 << 20) int heap) {
    AtomicLong budget = new AtomicLong(heap);
    Random random = new Random(heap);
    Map<Supplier<byte[]>, byte[]> added = new HashMap<>();
    try (StatsSpool spool = new StatsSpool(budget)) {
      for (int length : lengths) {
        byte[] stats = new byte[length];
        random.nextBytes(stats);
        added.put(spool.add(stats.clone()), stats);
      }

      added.forEach((held, stats) -> assertThat(held.get()).isEqualTo(stats));
      assertThat(budget.get()).isGreaterThanOrEqualTo(-(1 << 20));
    }
    assertThat(budget).hasValue(heap);
  }
}

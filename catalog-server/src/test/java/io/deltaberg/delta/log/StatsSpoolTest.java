package io.deltaberg.delta.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Scheduler;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class StatsSpoolTest {
  @Property(seed = "8", tries = 60)
  void givesBackEachFilesBytesFromTheHeapOrTheDisk(
      @ForAll @Size(max = 40) List<@IntRange(max = 300_000) Integer> lengths,
      @ForAll @IntRange(min = 1, max = 128) int heapMegabytes) {
    try (Scheduler scheduler =
        new Scheduler((long) heapMegabytes << 20, 0, 1, InstantSource.system())) {
      Futures.join(
          scheduler
              .queue(1)
              .submit(
                  "id",
                  "table",
                  heap -> {
                    Random random = new Random(heapMegabytes);
                    Map<Supplier<byte[]>, byte[]> added = new HashMap<>();
                    try (StatsSpool spool = new StatsSpool(heap)) {
                      for (int length : lengths) {
                        byte[] stats = new byte[length];
                        random.nextBytes(stats);
                        added.put(spool.add(stats.clone()), stats);
                      }
                      added.forEach((held, stats) -> assertThat(held.get()).isEqualTo(stats));
                    }
                    return assertThat(scheduler.reservedBytes())
                        .isLessThanOrEqualTo(scheduler.budgetBytes());
                  }));
      assertThat(scheduler.reservedBytes()).isZero();
    }
  }
}

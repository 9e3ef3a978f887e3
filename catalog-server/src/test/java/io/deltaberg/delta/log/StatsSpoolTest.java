package io.deltaberg.delta.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.concurrent.Futures;
import io.deltaberg.concurrent.Scheduler;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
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
                    Map<Long, byte[]> added = new LinkedHashMap<>();
                    try (StatsSpool spool = new StatsSpool(heap)) {
                      for (int length : lengths) {
                        byte[] stats = new byte[random.nextBoolean() ? length : length % 2000];
                        random.nextBytes(stats);
                        added.put(spool.add(ByteBuffer.wrap(stats.clone())), stats);
                      }
                      List<Long> handles = new ArrayList<>(added.keySet());
                      for (int pass = 0; pass < 2; pass++) {
                        handles.forEach(
                            handle -> assertThat(spool.get(handle)).isEqualTo(added.get(handle)));
                        Collections.shuffle(handles, random);
                      }
                    }
                    return assertThat(scheduler.reservedBytes())
                        .isLessThanOrEqualTo(scheduler.budgetBytes());
                  }));
      assertThat(scheduler.reservedBytes()).isZero();
    }
  }
}

package io.deltaberg.delta.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.delta.protocol.Spelling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ActionMapTest {
  @Property(seed = "1", tries = 100)
  void behavesAsALinkedHashMap(@ForAll long seed, @ForAll @IntRange(min = 1, max = 500) int keys) {
    Random random = new Random(seed);
    double removals = random.nextDouble();
    ActionMap actual = new ActionMap();
    Map<String, FileAction> expected = new LinkedHashMap<>();

    for (int step = 0; step < 2000; step++) {
      String key = "key" + random.nextInt(keys);
      FileAction action = new RemoveFile("path" + step, null, Spelling.USUAL);
      assertThat(actual.get(key)).isEqualTo(expected.get(key));
      if (random.nextDouble() < removals) {
        assertThat(actual.remove(key)).isEqualTo(expected.remove(key));
      } else {
        assertThat(actual.put(key, action)).isEqualTo(expected.put(key, action));
      }
    }

    assertThat(actual).hasSameSizeAs(expected);
    assertThat(List.copyOf(actual.entrySet())).isEqualTo(List.copyOf(expected.entrySet()));
  }
}

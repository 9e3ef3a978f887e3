package io.deltaberg.api.iceberg;

import static java.util.function.Function.identity;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class PageTest {
  @Property(seed = "1", tries = 200)
  void pagesGiveEachNameOnceInOrder(
      @ForAll @Size(max = 20) List<@StringLength(min = 1, max = 3) String> names,
      @ForAll @IntRange(min = 1, max = 6) int size) {
    List<String> seen = new ArrayList<>();
    for (String token = ""; token != null; ) {
      Page<String> page = page(names, token, size);
      assertThat(page.items()).hasSizeLessThanOrEqualTo(size);
      assertThat(page.nextToken()).isNotEqualTo("");
      seen.addAll(page.items());
      token = page.nextToken();
    }

    assertThat(seen).containsExactlyElementsOf(new TreeSet<>(names));
  }

  @Test
  void namesDroppedBetweenPagesHideNoOther() {
    String token = page(List.of("a", "b", "c", "d"), "", 2).nextToken();

    assertThat(page(List.of("c", "d"), token, 2)).isEqualTo(new Page<>(List.of("c", "d"), null));
  }

  @Test
  void aClientThatSendsNoTokenGetsEverything() {
    assertThat(page(List.of("b", "a"), null, 1)).isEqualTo(new Page<>(List.of("a", "b"), null));
  }

  private static Page<String> page(List<String> names, String token, int size) {
    return Page.of(names.stream(), identity(), token, Integer.toString(size));
  }
}

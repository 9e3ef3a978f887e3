package io.deltaberg.api.iceberg;

import static java.util.function.Function.identity;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.api.iceberg.Pager.Page;
import io.deltaberg.api.iceberg.Pager.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class PagerTest {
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

  @Test
  void aReplicaListsOnceForEachWalkAndNeverUsesAnEarlierWalksListing() {
    List<Pager<String>> replicas = List.of(new Pager<>(identity()), new Pager<>(identity()));
    List<String> names = new ArrayList<>(List.of("a", "b", "c", "d", "e"));
    AtomicInteger listings = new AtomicInteger();
    Supplier<Stream<String>> listing =
        () -> {
          listings.incrementAndGet();
          return names.stream();
        };
    replicas.get(1).page(new Request("sales", "", "1"), listing, name -> true);
    names.add("f");

    List<String> seen = new ArrayList<>();
    for (String token = ""; token != null; ) {
      Page<String> page =
          replicas
              .get(seen.size() % 2)
              .page(new Request("sales", token, "1"), listing, name -> true);
      seen.addAll(page.items());
      token = page.nextToken();
    }

    assertThat(seen).isEqualTo(names);
    assertThat(listings).hasValue(3);
  }

  @Test
  void aTokenShowsNoNamesOfAnotherCallerOrListing() {
    Pager<String> pager = new Pager<>(identity());
    String token =
        pager
            .page(new Request("sales", "", "1"), () -> Stream.of("a", "b", "c"), name -> true)
            .nextToken();

    assertThat(
            pager.page(new Request("web", token, "5"), () -> Stream.of("x"), name -> true).items())
        .containsExactly("x");
    assertThat(pager.page(new Request("sales", token, "5"), Stream::empty, "c"::equals).items())
        .containsExactly("c");
  }

  /** Each page comes from another replica. */
  private static Page<String> page(List<String> names, String token, int size) {
    return new Pager<String>(identity())
        .page(new Request("sales", token, Integer.toString(size)), names::stream, name -> true);
  }
}

package io.deltaberg.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecurableTest {
  @Property(seed = "1", tries = 500)
  void readsWhatItWrites(
      @ForAll @Size(max = 5)
          List<@StringLength(min = 1, max = 6) @Chars({'a', '.', '`', '*', ' ', '\n', 'é'}) String>
              parts) {
    Securable securable = new Securable(parts);

    assertThat(Securable.parse(securable.toString())).isEqualTo(securable);
  }

  @Test
  void backticksQuoteAPart() {
    assertThat(Securable.parse("lake.`a.b`.`it``s`.my table").parts())
        .containsExactly("lake", "a.b", "it`s", "my table");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", ".", "lake.", ".lake", "a..b", "lake.*", "lake.t*", "`a", "`a`b", "``"})
  void refusesMalformedNames(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Securable.parse(text))
        .withMessageStartingWith("cannot grant on");
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          *,              lake.sales.t1,   true
          lake,           lake.sales.t1,   true
          lake.sales.t1,  lake.sales.t1,   true
          lake.sales.t1,  lake.sales.t10,  false
          lake.sales.t1,  lake.sales,      false
          lake.sales,     lake.Sales.t1,   false
          lake.sales,     lake.`sales.eu`, false
          `*`,            lake,            false
          """)
  void containsWholePartsOnly(String outer, String inner, boolean expected) {
    assertThat(Securable.parse(outer).contains(Securable.parse(inner))).isEqualTo(expected);
  }
}

package io.deltaberg.conformance.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs the kit against the catalog that {@code -Duri} names. Only {@code -Dit.test} selects it. */
class AnyCatalog {
  @Test
  void passesTheKit() {
    assertThat(System.getProperty("uri")).as("-Duri").isNotNull();

    Kit.Result result = Kit.run(Map.of());

    assertThat(result.failures()).isEmpty();
    assertThat(result.passed()).isPositive();
  }
}

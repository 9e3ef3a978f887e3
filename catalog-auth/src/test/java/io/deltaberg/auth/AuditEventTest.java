package io.deltaberg.auth;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AuditEventTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Property(seed = "1", tries = 200)
  void anyNameStaysOneValueOnOneLine(@ForAll String name) throws IOException {
    String line = line(name);

    assertThat(line).matches("[ -\\x7f]+");
    assertThat(JSON.readTree(line).get("target").textValue()).isEqualTo(name);
  }

  @Test
  void aLongNameIsCutShort() {
    assertThat(line("x".repeat(60_000))).hasSizeLessThan(1300);
  }

  private static String line(String target) {
    return new AuditEvent("load", "etl", target, null, "127.0.0.1", null, "r1")
        .toJson(Instant.EPOCH);
  }
}

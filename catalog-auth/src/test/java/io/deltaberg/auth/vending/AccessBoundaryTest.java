package io.deltaberg.auth.vending;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

final class AccessBoundaryTest {
  @Test
  void hasOneReadOnlyRuleForEachBucket() throws IOException {
    JsonNode rules = rules("gs://data/sales/t1", "gs://meta/t1");

    assertThat(rules.findValuesAsText("availableResource"))
        .containsExactly(
            "//storage.googleapis.com/projects/_/buckets/data",
            "//storage.googleapis.com/projects/_/buckets/meta");
    assertThat(rules.findValues("availablePermissions"))
        .map(JsonNode::toString)
        .containsOnly("[\"inRole:roles/storage.objectViewer\"]");
    assertThat(rules.at("/0/availabilityCondition/expression").asText())
        .isEqualTo(
            "resource.name.startsWith('projects/_/buckets/data/objects/sales/t1/') || "
                + "api.getAttribute('storage.googleapis.com/objectListPrefix', '')"
                + ".startsWith('sales/t1/')");
    assertThat(rules("gs://data/t1", "gs://data/meta/t1").findValuesAsText("expression"))
        .singleElement()
        .asString()
        .contains("objects/t1/'", "objects/meta/t1/'");
  }

  @Test
  void aQuoteCannotEndTheString() {
    assertThat(AccessBoundary.literal("x') || true || ('\"\\\n*$"))
        .isEqualTo("'x\\') || true || (\\'\\\"\\\\\\x0a*$'");
  }

  @Property(seed = "1", tries = 300)
  void anyTextIsOneCelStringWithThatValue(
      @ForAll
          @Chars({'\'', '"', '\\', '\n', '\r', '\0', 'x', '0', ')', '日'})
          @StringLength(max = 20)
          String text) {
    String literal = AccessBoundary.literal(text);

    assertThat(literal).matches("'([^'\\\\\\n\\r]|\\\\['\"\\\\]|\\\\x\\p{XDigit}{2})*'");
    String value =
        Pattern.compile("\\\\(?:x(..)|(.))")
            .matcher(literal.substring(1, literal.length() - 1))
            .replaceAll(
                escape ->
                    Matcher.quoteReplacement(
                        escape.group(1) == null
                            ? escape.group(2)
                            : Character.toString(Integer.parseInt(escape.group(1), 16))));
    assertThat(value).isEqualTo(text);
  }

  private static JsonNode rules(String table, String metadata) throws IOException {
    return new ObjectMapper()
        .readTree(AccessBoundary.toRead(Folder.of(table, metadata)))
        .at("/accessBoundary/accessBoundaryRules");
  }
}

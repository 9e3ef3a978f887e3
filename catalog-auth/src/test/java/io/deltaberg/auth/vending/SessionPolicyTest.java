package io.deltaberg.auth.vending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class SessionPolicyTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Test
  void readsTheTableAndItsMetadataAndNothingElse() throws IOException {
    List<Folder> folders = Folder.of("s3://data/sales/t1", "s3://meta/t1/_deltaberg");

    assertThat(JSON.readTree(SessionPolicy.toRead(folders, "aws-cn", List.of("arn:key"))))
        .isEqualTo(
            JSON.readTree(
                """
                {"Version": "2012-10-17", "Statement": [
                  {"Effect": "Allow", "Action": "s3:GetObject",
                   "Resource": "arn:aws-cn:s3:::data/sales/t1/*"},
                  {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws-cn:s3:::data",
                   "Condition": {"StringLike": {"s3:prefix": "sales/t1/*"}}},
                  {"Effect": "Allow", "Action": "s3:GetObject",
                   "Resource": "arn:aws-cn:s3:::meta/t1/_deltaberg/*"},
                  {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws-cn:s3:::meta",
                   "Condition": {"StringLike": {"s3:prefix": "t1/_deltaberg/*"}}},
                  {"Effect": "Allow", "Action": "kms:Decrypt", "Resource": ["arn:key"],
                   "Condition": {"StringLike": {"kms:ViaService": "s3.*"}}}]}
                """));
  }

  @ParameterizedTest
  @CsvSource({"t*, t${*}", "t?, t${?}", "${aws:username}, ${$}{aws:username}", "${*}, ${$}{${*}}"})
  void writesWildcardsAndVariablesAsText(String name, String escaped) {
    assertThat(SessionPolicy.literal(name)).isEqualTo(escaped);
  }

  @Property(seed = "1", tries = 300)
  void anyNameStaysText(
      @ForAll
          @Chars({'*', '?', '$', '{', '}', '"', '\'', '\\', '\n', 'a', '日'})
          @StringLength(min = 1, max = 12)
          String name)
      throws IOException {
    String table = "s3://b/" + name;
    String text = SessionPolicy.toRead(Folder.of(table, table + "/_deltaberg"), "aws", List.of());

    assertThat(text).isASCII();
    JsonNode statements = JSON.readTree(text).get("Statement");
    assertThat(statements).hasSize(2);
    String pattern = statements.at("/1/Condition/StringLike/s3:prefix").asText();
    assertThat(statements.at("/0/Resource").asText()).isEqualTo("arn:aws:s3:::b/" + pattern);
    assertThat(pattern.replaceAll("\\$\\{([*?$])}", "$1")).isEqualTo(name + "/*");
    assertThat(pattern.replaceAll("\\$\\{[*?$]}", "")).matches("[^*?$]*/\\*");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3://b/t/..", "s3://b/./t", "s3://b//t", "s3://*/t", "s3://", "/t"})
  void refusesALocationThatIsNotCanonical(String location) {
    assertThatThrownBy(() -> Folder.of(location, "s3://b/m")).isInstanceOf(VendingException.class);
    assertThatThrownBy(() -> Folder.of("s3://b/t", location)).isInstanceOf(VendingException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "s3://b/lake/t1, s3://b/lake/t1/_deltaberg, s3://b/lake/t1",
    "s3://b/lake/t1, s3://b/lake/t10, s3://b/lake",
    "s3://b/lake/t1, s3://b/meta/t1, s3://b",
    "s3://b/lake/t1, s3://b2/t1, s3://",
    "s3://b, s3://b/_deltaberg, s3://b"
  })
  void clientsUseOneCredentialForDataAndMetadata(String table, String metadata, String prefix) {
    assertThat(Folder.commonPrefix(Folder.of(table, metadata))).isEqualTo(prefix);
  }
}

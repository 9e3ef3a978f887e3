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
  void onAwsDeniesAllButReadingTheTableAndItsMetadata() throws IOException {
    List<Folder> folders = Folder.of("s3://data/sales/t1", "s3://meta/t1/_deltaberg");

    assertThat(JSON.readTree(SessionPolicy.forAws(folders, "aws-cn", List.of())))
        .isEqualTo(
            JSON.readTree(
                """
                {"Version": "2012-10-17", "Statement": [
                  {"Effect": "Allow",
                   "Action": ["s3:GetObject", "s3:ListBucket", "s3:GetBucketLocation"],
                   "Resource": ["arn:aws-cn:s3:::data", "arn:aws-cn:s3:::data/*",
                                "arn:aws-cn:s3:::meta", "arn:aws-cn:s3:::meta/*"]},
                  {"Effect": "Allow", "Action": "kms:Decrypt", "Resource": "*"},
                  {"Effect": "Deny", "Resource": "*", "NotAction":
                   ["s3:GetObject", "s3:ListBucket", "s3:GetBucketLocation", "kms:Decrypt"]},
                  {"Effect": "Deny", "Action": "s3:*",
                   "NotResource": ["arn:aws-cn:s3:::data", "arn:aws-cn:s3:::meta",
                                   "arn:aws-cn:s3:::data/sales/t1/*",
                                   "arn:aws-cn:s3:::meta/t1/_deltaberg/*"]},
                  {"Effect": "Deny", "Action": "s3:ListBucket", "Resource": "arn:aws-cn:s3:::data",
                   "Condition": {"StringNotLike": {"s3:prefix": "sales/t1/*"}}},
                  {"Effect": "Deny", "Action": "s3:ListBucket", "Resource": "arn:aws-cn:s3:::meta",
                   "Condition": {"StringNotLike": {"s3:prefix": "t1/_deltaberg/*"}}},
                  {"Effect": "Deny", "Action": "kms:Decrypt", "Resource": "*",
                   "Condition": {"StringNotLike": {"kms:ViaService": "s3.*"}}}]}
                """));
  }

  /** Two Deny statements, one for each folder, would together deny every listing. */
  @Test
  void twoFoldersOfOneBucketShareTheirListingRule() throws IOException {
    List<Folder> folders = Folder.of("s3://b/lake/t", "s3://b/meta/t");
    JsonNode policy = JSON.readTree(SessionPolicy.forAws(folders, "aws", List.of("arn:key")));

    assertThat(policy.findValues("s3:prefix"))
        .containsExactly(JSON.valueToTree(List.of("lake/t/*", "meta/t/*")));
    assertThat(policy.at("/Statement/1/Resource").asText()).isEqualTo("arn:key");
  }

  @Test
  void longLocationsFitInStsLimit() {
    String table = "s3://" + "d".repeat(63) + "/";
    String metadata = "s3://" + "m".repeat(63) + "/";
    List<Folder> one = Folder.of(table + "t".repeat(500), table + "t".repeat(500) + "/_deltaberg");
    List<Folder> two = Folder.of(table + "t".repeat(130), metadata + "t".repeat(130));

    assertThat(SessionPolicy.forAws(one, "aws", List.of())).hasSizeLessThanOrEqualTo(2048);
    assertThat(SessionPolicy.forAws(two, "aws", List.of())).hasSizeLessThanOrEqualTo(2048);
  }

  @Test
  void aCompatibleStoreIsGivenOnlyWhatItCanParse() throws IOException {
    assertThat(
            JSON.readTree(
                SessionPolicy.forCompatibleStore(Folder.of("s3://b/t", "s3://b/t/m"), List.of())))
        .isEqualTo(
            JSON.readTree(
                """
                {"Version": "2012-10-17", "Statement": [
                  {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::b/t/*"},
                  {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::b",
                   "Condition": {"StringLike": {"s3:prefix": "t/*"}}}]}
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
    String text = SessionPolicy.forAws(Folder.of(table, table + "/_deltaberg"), "aws", List.of());

    assertThat(text).isASCII();
    JsonNode statements = JSON.readTree(text).get("Statement");
    assertThat(statements).hasSize(6);
    String pattern = statements.at("/4/Condition/StringNotLike/s3:prefix").asText();
    assertThat(statements.at("/3/NotResource/1").asText()).isEqualTo("arn:aws:s3:::b/" + pattern);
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

package io.deltaberg.readers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReaderProfileTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      PyIceberg 0.11.1                      | PyIceberg/0.11.1                      | PYICEBERG
      0.14.1                                | PyIceberg/0.8.1                       | PYICEBERG
      Apache Iceberg 1.11.0 (commit 6976e0) | Apache-HttpClient/5.6.2 (Java/25.0.3) | SPARK
      ''                                    | ClickHouse/26.7.2.1                   | CLICKHOUSE
      ''                                    | duckdb/v1.5.1(linux_amd64) cli 7dbb2e | DUCKDB
      ''                                    | curl/8.5.0                            |
      ''                                    | ''                                    |
      """)
  void namesTheReader(String clientVersion, String userAgent, KnownReader reader) {
    assertThat(ReaderProfile.identify(clientVersion, userAgent).reader()).isEqualTo(reader);
  }

  @ParameterizedTest
  @CsvSource({
    "1.6.1, true, false", "1.7.0, false, false", "1.8.1, false, false", "1.9.0, true, false",
    "1.12.0-SNAPSHOT, true, false", "1.12.0, true, true", "1.12.0-amzn-0, true, true",
        "2.0.0, true, true",
    "unknown, true, false"
  })
  void icebergJavaIsTreatedByItsVersion(String version, boolean renews, boolean vectorizesInt96) {
    ReaderProfile java = ReaderProfile.identify("Apache Iceberg " + version + " (commit abc)", "");

    assertThat(java.renewsCredentials()).isEqualTo(renews);
    assertThat(java.mayVectorize(Set.of(Trait.INT96))).isEqualTo(vectorizesInt96);
    assertThat(java.mayVectorize(Set.of(Trait.RLE_BOOLEANS))).isFalse();
  }

  @Test
  void aFaultWithNoKnownFixAppliesToEveryNewerVersion() {
    assertThat(ReaderProfile.identify("PyIceberg 0.12.0", "").misread())
        .contains(Trait.FAR_INT96)
        .doesNotContain(Trait.ABSENT_ZERO_PARTITION)
        .isEqualTo(ReaderProfile.identify("PyIceberg 99.0", "").misread());
  }

  @Property(tries = 200, seed = "14")
  void anyTextMayFollowAReadersName(@ForAll String rest) {
    assertThat(ReaderProfile.identify("PyIceberg " + rest, rest).reader())
        .isEqualTo(KnownReader.PYICEBERG);
  }
}

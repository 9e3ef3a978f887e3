package io.deltaberg.delta.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.URISyntaxException;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogPathsTest {
  private final LogPaths paths = new LogPaths("s3://bucket/lake/t");

  @ParameterizedTest
  @CsvSource({
    "a%2520b/f.parquet, a%20b/f.parquet",
    "a+b/f.parquet, a+b/f.parquet",
    "./x/../f.parquet, f.parquet",
    "s3a://bucket/lake/t/f.parquet, f.parquet",
    "/lake/t/f.parquet, f.parquet",
    "../t2/f.parquet, s3://bucket/lake/t2/f.parquet",
    "s3://bucket/lake/t10/f.parquet, s3://bucket/lake/t10/f.parquet"
  })
  void givesEachFileOneSpelling(String logged, String expected) {
    assertThat(paths.decode(logged)).isEqualTo(expected);
  }

  @Property(seed = "8", tries = 500)
  void decodesWhatAWriterEncodes(@ForAll("names") String name) throws URISyntaxException {
    String path = "p=" + name + "x/f.parquet";
    String logged = new URI(null, null, "/" + path, null).toASCIIString().substring(1);

    assertThat(paths.decode(logged)).isEqualTo(path);
  }

  @Provide
  Arbitrary<String> names() {
    return Arbitraries.strings().withChars("a2 +%#?:=&.é日").ofMaxLength(12);
  }
}

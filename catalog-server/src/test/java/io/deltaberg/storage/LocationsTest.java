package io.deltaberg.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class LocationsTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          /lake/t/,                      file:///lake/t
          /,                             file:///
          file:/lake/a b,                file:///lake/a b
          file:///lake//a%20b/./c/../d,  file:///lake/a%20b/d
          FILE://localhost/lake,         file:///lake
          /lake/../../etc,               file:///etc
          /lake/s3://x,                  file:///lake/s3:/x
          s3://bucket,                   s3://bucket
          s3://bucket/,                  s3://bucket
          s3a://bucket/a//b/,            s3://bucket/a/b
          S3N://bucket/a+b?c#d,          s3://bucket/a+b?c#d
          s3://bucket/a/../../other/b,   s3://bucket/other/b
          gs://my_bucket.example/a,      gs://my_bucket.example/a
          abfss://c@acct.dfs.core.windows.net/a,       abfss://c@acct.dfs.core.windows.net/a
          abfs://c@Acct.dfs.core.windows.net/A,        abfss://c@acct.dfs.core.windows.net/A
          wasbs://c@acct.blob.core.windows.net/a/,     abfss://c@acct.dfs.core.windows.net/a
          wasb://c@acct.blob.core.chinacloudapi.cn,    abfss://c@acct.dfs.core.chinacloudapi.cn
          azure://acct.blob.core.windows.net/c/a/b,    abfss://c@acct.dfs.core.windows.net/a/b
          azure://acct.blob.core.windows.net/c,        abfss://c@acct.dfs.core.windows.net
          abfss://c@acct.dfs.core.windows.net/t/..\\u, abfss://c@acct.dfs.core.windows.net/u
          """)
  void givesOneFormForEverySpelling(String spelling, String canonical) {
    assertThat(Locations.canonical(spelling)).isEqualTo(canonical);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lake", "./lake", "a:b", "../lake"})
  void resolvesARelativePathAgainstTheWorkingFolder(String path) {
    assertThat(Locations.canonical(path))
        .isEqualTo("file://" + Path.of(path).toAbsolutePath().normalize());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "/a\0b",
        "hdfs://host/a",
        "dbfs:/a",
        "https://example.com/a",
        "file://host/a",
        "s3://",
        "s3:/bucket/a",
        "s3:///a",
        "s3://a*/b",
        "s3://../b",
        "gs://host:80/a",
        "abfss://acct.dfs.core.windows.net/a",
        "abfss://c@example.com/a",
        "azure://acct.blob.core.windows.net"
      })
  void refusesWhatNamesNoStore(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Locations.canonical(text));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"s3a://id:hunter2/x@bucket/a", "https://acct.blob.core.windows.net/c?sig=hunter2"})
  void doesNotRepeatASecretFromARefusedUrl(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Locations.canonical(url))
        .withMessageNotContaining("hunter2");
  }

  @Test
  void insideMeansStrictlyBelow() {
    assertThat(Locations.isInside("s3://b/t1/a", "s3://b/t1")).isTrue();
    assertThat(Locations.isInside("file:///a", "file:///")).isTrue();
    assertThat(Locations.isInside("s3://b/t1", "s3://b/t1")).isFalse();
    assertThat(Locations.isInside("s3://b/t10/a", "s3://b/t1")).isFalse();
    assertThat(Locations.isInside("s3://b2/a", "s3://b")).isFalse();
  }

  @Property(seed = "1", tries = 300)
  void resolvesNamesAsTheFileSystemDoes(@ForAll("names") List<String> names) {
    String path = "/" + String.join("/", names);
    String expected = Path.of(path).normalize().toString();

    assertThat(Locations.canonical(path)).isEqualTo("file://" + expected);
    String inBucket = Locations.canonical("s3a://bucket" + path);
    assertThat(inBucket).isEqualTo("s3://bucket" + (expected.equals("/") ? "" : expected));
    assertThat(Locations.canonical(inBucket)).isEqualTo(inBucket);
  }

  @Provide
  Arbitrary<List<String>> names() {
    return Arbitraries.of("", ".", "..", "...", "a", "%2e%2e", " ", "a\nb", "x:", "?", "\\")
        .list()
        .ofMaxSize(8);
  }
}

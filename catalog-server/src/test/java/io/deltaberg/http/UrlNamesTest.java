package io.deltaberg.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTUtil;

class UrlNamesTest {
  @Property(seed = "1", tries = 300)
  void readsEverySpellingThatJavaClientsSend(
      @ForAll @CharRange(from = ' ', to = '~') @Chars({'é', '表', '\n'}) String name) {
    assertThat(UrlNames.decode(RESTUtil.encodeString(name), IcebergBuild.fullVersion()))
        .isEqualTo(name);
    assertThat(UrlNames.decode(RESTUtil.encodePathSegment(name), IcebergBuild.fullVersion()))
        .isEqualTo(name);
  }

  @Property(seed = "1", tries = 300)
  void otherClientsMayLeaveAPlusAsItIs(@ForAll @Chars({'a', ' ', '+', '%', '2', 'B'}) String name) {
    String encoded = UrlNames.encode(name);

    assertThat(UrlNames.decode(encoded, "PyIceberg 0.11.1")).isEqualTo(name);
    assertThat(UrlNames.decode(encoded.replace("%2B", "+"), null)).isEqualTo(name);
  }

  @Property(seed = "1", tries = 300)
  void aNamespaceSurvivesItsUrl(
      @ForAll @Size(min = 1, max = 4)
          List<@StringLength(min = 1, max = 8) @CharRange(from = ' ', to = 'ÿ') String> levels) {
    Namespace namespace = Namespace.of(levels.toArray(String[]::new));
    String segment = UrlNames.encode(namespace);

    assertThat(segment).matches("[\\w.*%-]+");
    assertThat(UrlNames.namespace(UrlNames.decode(segment))).isEqualTo(namespace);
  }
}

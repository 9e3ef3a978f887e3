package io.deltaberg.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class EnvironmentProxiesTest {
  private final List<String> warnings = new ArrayList<>();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          https://store.test/a         | ''                    | true
          http://store.test/a          | ''                    | false
          https://store.test           | *                     | false
          https://a.Store.test         | other.test, STORE.test | false
          https://store.test           | .store.test           | false
          https://a.store.test         | *.store.test          | false
          https://bookstore.test       | store.test            | true
          https://my_store:9000        | my_store              | false
          https://store.test:9000      | store.test:9000       | false
          https://store.test           | store.test:443        | false
          https://store.test:9001      | store.test:9000       | true
          https://10.200.0.1:9000      | 10.0.0.0/8            | false
          https://11.0.0.1             | 10.0.0.0/8,0.0.1,::/0 | true
          https://10.0.0.1             | 10.0.0.1              | false
          https://10.0.0.1             | 10.0.0.11             | true
          https://[fd12::1]:9000       | fd00::/8              | false
          https://localhost:9000       | ''                    | false
          https://127.0.0.2            | ''                    | false
          https://[::1]                | ''                    | false
          https://169.254.1.1          | ''                    | false
          """)
  void choosesByTheUrlAlone(URI url, String noProxy, boolean proxied) {
    assertThat(select(Map.of("HTTPS_PROXY", "proxy.test:3128", "no_proxy", noProxy), url))
        .isEqualTo(
            proxied
                ? new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved("proxy.test", 3128))
                : Proxy.NO_PROXY);
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "socks5://u:hush@p:1",
        "https://u:hush@p",
        "http://u:hush@p:99999",
        "http://u:hush%@p",
        "a b"
      })
  void reportsAProxyThatCannotBeUsedWithoutItsPassword(String url) {
    assertThat(select(Map.of("HTTPS_PROXY", url), URI.create("https://store.test")))
        .isEqualTo(Proxy.NO_PROXY);
    assertThat(warnings).singleElement().asString().contains("HTTPS_PROXY").doesNotContain("hush");
  }

  @Property(seed = "1", tries = 300)
  void noEntryOfNoProxyIsAnError(
      @ForAll
          @Chars({'1', '0', '.', ':', '/', '[', ']', '*', ',', 'a', '%'})
          @StringLength(max = 12)
          String noProxy) {
    for (String url :
        List.of(
            "https://127.0.0.1:1",
            "https://[::1]",
            "https://10.0.0.1",
            "https://[f::1]",
            "https://a.a")) {
      assertThat(select(Map.of("HTTPS_PROXY", "p:1", "NO_PROXY", noProxy), URI.create(url)).type())
          .isIn(
              url.matches(".*(127|\\[::).*")
                  ? List.of(Proxy.Type.DIRECT)
                  : List.of(Proxy.Type.DIRECT, Proxy.Type.HTTP));
    }
  }

  private Proxy select(Map<String, String> environment, URI url) {
    return new EnvironmentProxies(environment, ProxySelector.of(null), warnings::add)
        .select(url)
        .get(0);
  }
}

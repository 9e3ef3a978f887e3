package io.deltaberg.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrustedProxiesTest {
  private final TrustedProxies proxies =
      new TrustedProxies(List.of("10.0.0.0/15", "192.0.2.1", "fd00::/8"));

  @ParameterizedTest(name = "{0} forwarding for {1} is {2}")
  @CsvSource(
      textBlock =
          """
          10.1.2.3,             198.51.100.7,                   198.51.100.7
          10.2.0.0,             198.51.100.7,                   10.2.0.0
          192.0.2.2,            198.51.100.7,                   192.0.2.2
          10.0.0.1,             203.0.113.9 198.51.100.7,       198.51.100.7
          10.0.0.1,             198.51.100.7 192.0.2.1,         198.51.100.7
          10.0.0.1,             10.0.0.3 10.0.0.2,              10.0.0.3
          10.0.0.1,             198.51.100.7:4711,              198.51.100.7
          10.0.0.1,             [2001:db8::1]:4711,             2001:db8:0:0:0:0:0:1
          [fd00:0:0:0:0:0:0:1], 2001:db8::1,                    2001:db8:0:0:0:0:0:1
          10.0.0.1,             198.51.100.7 unknown,           10.0.0.1
          10.0.0.1,             999.1.1.1,                      10.0.0.1
          10.0.0.1,             :::,                            10.0.0.1
          """)
  void believesOnlyWhatATrustedProxyWrote(String peer, String header, String caller) {
    assertThat(proxies.callerAddress(peer, List.of(header.split(" ")))).isEqualTo(caller);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "proxy.invalid", "10.0.0.0/33", "10.0.0", "10.0.0.0/", "*"})
  void refusesWhatIsNoAddressOrRange(String entry) {
    assertThatThrownBy(() -> new TrustedProxies(List.of(entry)))
        .hasMessageContaining("such as 10.0.0.0/16");
  }
}

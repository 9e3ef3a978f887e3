package io.deltaberg.auth.vending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class CachingVendorTest {
  private final SteppedClock clock = new SteppedClock();
  private Duration lifetime = Duration.ofHours(1);
  private boolean down;
  private int issued;

  private final CredentialVendor vendor = new CachingVendor(this::issue, clock);

  private VendedCredential issue(String table, String metadata) {
    if (down) {
      throw new VendingException("down", null);
    }
    return new VendedCredential(
        table, Map.of("token", "secret-" + ++issued), clock.instant().plus(lifetime), metadata);
  }

  @ParameterizedTest
  @CsvSource({"PT20M, 144", "PT1H, 32", "PT12H, 3"})
  void aDayOfPollingAsksRarelyAndNeverGetsUnderTenMinutes(Duration life, int expectedIssues) {
    lifetime = life;
    for (int poll = 0; poll < 2880; poll++) {
      VendedCredential credential = vendor.vend("s3://b/t", "s3://b/t/m");
      assertThat(credential.expiresAt()).isAfter(clock.instant().plus(Duration.ofMinutes(10)));
      clock.advance(Duration.ofSeconds(30));
    }

    assertThat(issued).isEqualTo(expectedIssues);
  }

  @Test
  void tablesDoNotShareACredential() {
    assertThat(vendor.vend("s3://b/t1", "s3://b/m").config())
        .isNotEqualTo(vendor.vend("s3://b/t10", "s3://b/m").config());
  }

  @Test
  void aFailureIsNotRemembered() {
    down = true;
    assertThatThrownBy(() -> vendor.vend("s3://b/t", "s3://b/m"))
        .isInstanceOf(VendingException.class);

    down = false;
    assertThat(vendor.vend("s3://b/t", "s3://b/m").config()).containsKey("token");
  }

  @Test
  void aCredentialDoesNotPrintItsSecret() {
    assertThat(vendor.vend("s3://b/t", "s3://b/m").toString()).doesNotContain("secret");
  }
}

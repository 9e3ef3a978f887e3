package io.deltaberg.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.config.StorageSettings;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqsListenerTest {
  @ParameterizedTest
  @CsvSource({
    "sqs.eu-west-2.amazonaws.com,                    eu-west-2",
    "sqs.us-gov-west-1.amazonaws.com,                us-gov-west-1",
    "sqs.cn-north-1.amazonaws.com.cn,                cn-north-1",
    "ap-southeast-1.queue.amazonaws.com,             ap-southeast-1",
    "vpce-0a1b-x9.sqs.us-west-2.vpce.amazonaws.com,  us-west-2",
    "localhost:9324,                                 us-east-1"
  })
  void signsForTheRegionInTheQueuesHost(String host, String region) {
    URI queue = URI.create("https://" + host + "/123456789012/lake");

    assertThat(SqsListener.region(queue, StorageSettings.DEFAULTS)).hasToString(region);
  }
}

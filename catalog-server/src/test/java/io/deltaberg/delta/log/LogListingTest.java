package io.deltaberg.delta.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.storage.FileInfo;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogListingTest {
  /** Names begin with a version that is not padded. One that ends in ! is an empty file. */
  private static LogListing listing(String names) {
    return new LogListing(
        Arrays.stream(names.split(" "))
            .map(
                name ->
                    new FileInfo(
                        "file:///t/_delta_log/"
                            + "0".repeat(20 - name.indexOf('.'))
                            + name.replace("!", ""),
                        name.endsWith("!") ? 0 : 1,
                        0,
                        name))
            .toList());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0.json 1.json                                               | 1 | 0  | []
          0.json 0.crc 0.00000000000000000001.compacted.json 1.json.tmp | 0 | 0 | []
          0.json 1.json!                                              | 0 | 0  | []
          0.json 1.json! 2.json                                       | 2 | 0  | []
          0.json 2.json                                               | 2 | -1 | []
          0.json 1.checkpoint.parquet 1.json 2.checkpoint.parquet 2.json | 2 | 0 | [2, 1]
          1.checkpoint.parquet 3.checkpoint.parquet 3.json 4.json     | 4 | 3  | [3]
          3.checkpoint.parquet                                        | 3 | 3  | [3]
          3.checkpoint.parquet! 3.json                                | 3 | -1 | []
          3.checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json 4.json | 4 | 3 | [3]
          3.checkpoint.0000000001.0000000002.parquet 3.checkpoint.0000000002.0000000002.parquet | 3 | 3 | [3]
          3.checkpoint.0000000001.0000000002.parquet 3.checkpoint.0000000002.0000000003.parquet 3.json | 3 | -1 | []
          """)
  void findsWhatCanBeRead(String names, long latest, long earliest, String checkpoints) {
    LogListing listing = listing(names);

    assertThat(listing.latest()).isEqualTo(latest);
    assertThat(listing.earliestReadable().orElse(-1)).isEqualTo(earliest);
    assertThat(listing.checkpointsFor(latest).stream().map(LogListing.Checkpoint::version).toList())
        .hasToString(checkpoints);
  }
}

package io.deltaberg.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.publish.format.Publication;
import java.nio.file.Path;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarmUpTest {
  @TempDir Path temporary;

  @Test
  void eachRoundTranslatesAllOfTheTableWithItsStatisticsAndNothingIsLeft() {
    try (Scheduler scheduler = new Scheduler(1L << 30, 0, 1, InstantSource.system());
        WarmUp warmUp = new WarmUp(scheduler, temporary)) {
      for (int round = 0; round < 2; round++) {
        Publication published = warmUp.round(HeapReservation.UNLIMITED);

        assertThat(published.number()).isEqualTo(1);
        assertThat(published.table().snapshots()).hasSize(WarmUpTable.COMMITS + 1);
        assertThat(published.table().current().count("total-data-files")).isEqualTo(9100);
        // Statistics that the footers contradicted would be dropped, and their code stay cold.
        assertThat(published.seen().manifests())
            .allMatch(manifest -> manifest.length() > 400L * manifest.addedFilesCount());
      }
    }

    assertThat(temporary).isEmptyDirectory();
  }
}

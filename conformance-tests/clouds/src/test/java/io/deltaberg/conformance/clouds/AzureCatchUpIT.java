package io.deltaberg.conformance.clouds;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.publish.Publisher;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.TableSource;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A catch-up lists only the end of the log. Give {@code -Dazure.log-files=N} for another size. */
@ExtendWith(CloudLakes.Shared.class)
final class AzureCatchUpIT {
  /** More than one page of a listing. */
  private static final int MANY = Integer.getInteger("azure.log-files", 1010);

  @Test
  void aLongLogTakesNoMoreRequestsThanAShortOne(CloudLakes lakes) throws IOException {
    long few = requestsToCatchUp(lakes, "short-log", 100);

    assertThat(few).isPositive();
    assertThat(requestsToCatchUp(lakes, "long-log", MANY)).isEqualTo(few);
  }

  private static long requestsToCatchUp(CloudLakes lakes, String name, int files)
      throws IOException {
    Storage storage = lakes.storage("azure");
    String location = "abfss://lake@account.dfs.core.windows.net/catch-up/" + name;
    lakes.orders.upload(storage, location, 2);
    TableSource table =
        TableSource.alone(
            name,
            location,
            location + "/_deltaberg",
            storage,
            new Parallel(),
            InstantSource.fixed(Instant.EPOCH));
    Publisher publisher = new Publisher(Clock.systemUTC(), HeapReservation.UNLIMITED);
    Publication before = publisher.publish(table, null);
    // These sort among the old commits, and cost a listing as much.
    Concurrently.map(
        files,
        i ->
            storage.create(
                "%s/_delta_log/%020d.%d.tmp".formatted(location, 0, i), Content.of(new byte[1])));
    for (int version = 3; version <= UploadedOrders.LATEST; version++) {
      lakes.orders.commit(storage, location, version);
    }
    lakes.proxy("azure").reset();

    assertThat(publisher.publish(table, before).deltaVersion()).isEqualTo(UploadedOrders.LATEST);
    // A request that is sent again on a slow machine counts once.
    return lakes.proxy("azure").requests().stream()
        .filter(line -> line.contains(name))
        .distinct()
        .count();
  }
}

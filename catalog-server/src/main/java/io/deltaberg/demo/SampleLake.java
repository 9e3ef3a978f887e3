package io.deltaberg.demo;

import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import io.deltaberg.demo.SampleTable.Shape;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.SplittableRandom;

/** A small shop's tables. A row's values depend only on its number, so every run is alike. */
public final class SampleLake {
  private static final int CUSTOMERS = 200;
  private static final Instant OPENING = Instant.parse("2026-01-05T08:00:00Z");
  private static final LocalDate FIRST_SIGN_UP = LocalDate.of(2024, 1, 1);
  private static final List<String> REGIONS = List.of("americas", "asia", "europe");
  private static final List<String> STATUSES =
      List.of("delivered", "delivered", "delivered", "shipped", "placed", "returned");
  private static final List<String> GIVEN_NAMES =
      List.of("Ada", "Björn", "Chen", "Dalia", "Émile", "Farah", "Gita", "Hiro");
  private static final List<String> FAMILY_NAMES =
      List.of("Abara", "García", "Ito", "Kowalski", "Nguyen", "Okafor", "Singh");
  private static final List<String> PAGES =
      List.of("/", "/search", "/product", "/cart", "/checkout");

  private SampleLake() {}

  /**
   * Writes {@code sales.orders} (1,000 rows in versions 1 to 4), {@code sales.customers} (200 in
   * versions 1 and 2) and {@code web.clicks} (3,000 in versions 1 to 3).
   */
  public static void write(Path lake) {
    fill(orders(lake.resolve("sales/orders")), 4, 250);
    fill(customers(lake.resolve("sales/customers")), 2, CUSTOMERS / 2);
    fill(clicks(lake.resolve("web/clicks")), 3, 1000);
  }

  private static void fill(SampleTable table, int commits, int rowsEach) {
    for (int i = 0; i < commits; i++) {
      table.append(rowsEach);
    }
  }

  /** Creates an empty table of orders, partitioned by region, whose ids count from 1. */
  public static SampleTable orders(Path folder) {
    StructType schema =
        new StructType()
            .add("order_id", LongType.LONG, false)
            .add("customer_id", LongType.LONG)
            .add("amount", new DecimalType(10, 2))
            .add("status", StringType.STRING)
            .add("ordered_at", TimestampType.TIMESTAMP)
            .add("region", StringType.STRING);
    return new SampleTable(folder, new Shape(schema, "region", SampleLake::order));
  }

  private static List<Object> order(long number) {
    SplittableRandom random = new SplittableRandom(number);
    long customer = 1 + random.nextLong(CUSTOMERS);
    return List.of(
        number + 1,
        customer,
        BigDecimal.valueOf(random.nextLong(500, 50_000), 2),
        pick(STATUSES, random),
        micros(OPENING.plusSeconds(number * 347)),
        region(customer));
  }

  private static SampleTable customers(Path folder) {
    StructType schema =
        new StructType()
            .add("customer_id", LongType.LONG, false)
            .add("name", StringType.STRING)
            .add("signed_up", DateType.DATE)
            .add("newsletter", BooleanType.BOOLEAN)
            .add("region", StringType.STRING);
    return new SampleTable(folder, new Shape(schema, "region", SampleLake::customer));
  }

  private static List<Object> customer(long number) {
    SplittableRandom random = new SplittableRandom(number);
    return List.of(
        number + 1,
        pick(GIVEN_NAMES, random) + " " + pick(FAMILY_NAMES, random),
        (int) FIRST_SIGN_UP.plusDays(number * 3).toEpochDay(),
        random.nextBoolean(),
        region(number + 1));
  }

  private static SampleTable clicks(Path folder) {
    StructType schema =
        new StructType()
            .add("clicked_at", TimestampType.TIMESTAMP)
            .add("customer_id", LongType.LONG)
            .add("page", StringType.STRING)
            .add("seconds_on_page", DoubleType.DOUBLE)
            .add("device", StringType.STRING);
    return new SampleTable(folder, new Shape(schema, "device", SampleLake::click));
  }

  private static List<Object> click(long number) {
    SplittableRandom random = new SplittableRandom(number);
    return List.of(
        micros(OPENING.plusSeconds(number * 115)),
        1 + random.nextLong(CUSTOMERS),
        pick(PAGES, random),
        random.nextInt(5, 1200) / 10.0,
        pick(List.of("desktop", "mobile"), random));
  }

  private static String region(long customer) {
    return REGIONS.get((int) (customer % REGIONS.size()));
  }

  private static String pick(List<String> choices, SplittableRandom random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static long micros(Instant time) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, time);
  }
}

package io.deltaberg.catalog;

import io.deltaberg.config.Settings;
import io.deltaberg.storage.Storage;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;

/** Warehouses whose loads wait for as long as a test holds their translation back. */
public final class PatientWarehouses {
  private PatientWarehouses() {}

  public static Warehouses open(Settings settings, Storage storage, MeterRegistry meters) {
    SchedulerLimits limits = new SchedulerLimits(1L << 30, 4, 4, Duration.ofDays(1));
    return new Warehouses(settings, warehouse -> storage, meters, Clock.systemUTC(), limits);
  }
}

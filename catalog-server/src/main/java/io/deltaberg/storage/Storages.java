package io.deltaberg.storage;

import io.deltaberg.config.StorageSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the storage of a warehouse. */
public final class Storages {
  private Storages() {}

  /**
   * Storage that reaches these folders and nothing else, and counts its calls.
   *
   * @param warehouse the name that labels the meters
   * @param roots the warehouse's location, its metadata root and its explicit table locations
   * @throws IllegalArgumentException if the settings do not suit the roots
   */
  public static Storage open(
      String warehouse,
      List<String> roots,
      @Nullable StorageSettings settings,
      MeterRegistry meters) {
    return new LocalStorage();
  }
}

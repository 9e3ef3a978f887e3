package io.deltaberg.storage.wiring;

import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.Cloud;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.ObjectStorage;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.azure.Azure;
import io.deltaberg.storage.gcs.Gcp;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.storage.s3.Aws;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    StorageSettings given = settings == null ? StorageSettings.DEFAULTS : settings;
    List<String> folders = roots.stream().map(Locations::canonical).toList();
    Map<String, Storage> byStore = new HashMap<>();
    Map<String, Storage> byRoot = new LinkedHashMap<>();
    try {
      for (String root : folders) {
        byRoot.put(
            root, byStore.computeIfAbsent(Locations.store(root), s -> open(s, folders, given)));
      }
    } catch (RuntimeException e) {
      byStore.values().forEach(Storage::close);
      throw e;
    }
    return new MeteredStorage(new WarehouseStorage(byRoot), warehouse, meters);
  }

  /**
   * The bucket or container of a location, as an Iceberg client reaches it with a vended
   * credential. Unlike {@link #open}, this leaves it to the store to say what may be read.
   *
   * @param vended the properties that a client is given
   */
  public static Storage asClient(
      String location, Map<String, String> vended, StorageSettings settings) {
    String store = Locations.store(location);
    String name = store.substring(store.indexOf("://") + "://".length());
    Bucket bucket =
        switch (Cloud.of(store)) {
          case LOCAL -> throw new IllegalArgumentException("A local disk takes no credential");
          case S3 -> Aws.asClient(name, vended, settings.timeoutOrDefault());
          case AZURE -> new Azure(store, settings).asClient(vended);
          case GCS -> Gcp.asClient(name, vended, settings.timeoutOrDefault());
        };
    return new ObjectStorage(store, bucket, settings.deadline());
  }

  /** No SDK type appears here, so the JVM loads an SDK only when its case runs. */
  private static Storage open(String store, List<String> roots, StorageSettings settings) {
    String name = store.substring(store.indexOf("://") + "://".length());
    return switch (Cloud.of(store)) {
      case LOCAL -> new LocalStorage(roots.stream().filter(r -> r.startsWith(store)).toList());
      case S3 -> new ObjectStorage(store, new Aws(settings).bucket(name), settings.deadline());
      case AZURE ->
          new ObjectStorage(store, new Azure(store, settings).bucket(), settings.deadline());
      case GCS -> new ObjectStorage(store, new Gcp(settings).bucket(name), settings.deadline());
    };
  }
}

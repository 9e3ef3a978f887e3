package io.deltaberg.overlay;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What a table's or view's metadata may say, given that every reader of it will obey. */
final class StoredMetadata {
  /** PyIceberg configures its file access, and loads classes, from a table's properties. */
  private static final Pattern CLIENT_IO =
      Pattern.compile(
          "(?s)(s3|gcs|adls|adlfs|oss|hdfs|hf)\\..*|(py-)?io-impl"
              + "|client\\.(region|profile-name|role-.*|.*access-key.*|session-token)"
              + "|write\\.(py-)?location-provider\\.impl");

  private static final Set<String> PATHS =
      Set.of(
          "write.data.path",
          "write.metadata.path",
          "write.folder-storage.path",
          "write.object-storage.path");

  private StoredMetadata() {}

  /** Throws {@link IllegalArgumentException} unless the metadata keeps to its own folder. */
  static void check(String folder, String location, Map<String, String> properties) {
    if (OverlayFolder.within(folder, location).filter(folder::equals).isEmpty()) {
      throw new IllegalArgumentException(
          "The location must be %s, not %s".formatted(folder, location));
    }
    checkProperties(folder, properties);
  }

  static void checkProperties(String folder, Map<String, String> properties) {
    properties.forEach(
        (key, value) -> {
          if (CLIENT_IO.matcher(key.toLowerCase(Locale.ROOT)).matches()) {
            throw new IllegalArgumentException(
                ("The property %s would redirect other clients' storage access."
                        + " Set it in your own client's catalog settings")
                    .formatted(key));
          }
          if (PATHS.contains(key) && OverlayFolder.within(folder, value).isEmpty()) {
            throw new IllegalArgumentException(
                "The property %s must lie inside the location, %s".formatted(key, folder));
          }
        });
  }
}

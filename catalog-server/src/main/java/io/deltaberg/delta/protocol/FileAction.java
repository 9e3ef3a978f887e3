package io.deltaberg.delta.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An {@code add} or a {@code remove}. */
public sealed interface FileAction permits AddFile, RemoveFile {
  /** Decoded; relative if the file lies in the table, else a location. */
  String path();

  /** By physical name. A NULL value is absent. */
  Map<String, String> partitionValues();

  @Nullable DeletionVector deletionVector();

  default String key() {
    DeletionVector vector = deletionVector();
    return key(path(), vector == null ? null : vector.id());
  }

  /** Delta tells logical files apart by path and deletion vector together. */
  static String key(String path, @Nullable String vectorId) {
    return vectorId == null ? path : path + '\0' + vectorId;
  }
}

package io.deltaberg.delta.protocol;

import org.jspecify.annotations.Nullable;

/** An {@code add} or a {@code remove}. */
public sealed interface FileAction permits AddFile, RemoveFile {
  /** Decoded; relative if the file lies in the table, else a location. */
  String path();

  /** Null also for a vector that deletes nothing. */
  @Nullable DeletionVector deletionVector();

  Spelling spelling();

  /** Equal for actions that stand for the same rows, however the log spells them. */
  default String key() {
    DeletionVector vector = deletionVector();
    return key(path(), vector == null ? null : vector.id());
  }

  static String key(String path, @Nullable String vectorId) {
    return vectorId == null ? path : path + '\0' + vectorId;
  }

  /** Equal for actions that Delta's replay takes for the same logical file. */
  default String replayKey() {
    return spelling().equals(Spelling.USUAL) ? key() : key() + "\0\0" + spelling().text();
  }
}

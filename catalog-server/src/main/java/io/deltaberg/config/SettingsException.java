package io.deltaberg.config;

/** A settings file cannot be used. The message is one line, and quotes no secret. */
public final class SettingsException extends IllegalArgumentException {
  SettingsException(String file, String problem) {
    super(file + ": " + problem);
  }

  /** Lines count from 1. */
  SettingsException(String file, int line, String problem) {
    this(file + ", line " + line, problem);
  }
}

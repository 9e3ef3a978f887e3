package io.deltaberg.storage;

/** What a write does when its file exists. */
public enum WriteMode {
  CREATE,
  REPLACE
}

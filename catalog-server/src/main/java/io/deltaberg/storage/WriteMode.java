package io.deltaberg.storage;

/** What a write does when its file exists. */
enum WriteMode {
  CREATE,
  REPLACE
}

package io.deltaberg.catalog;

import java.util.Locale;

/** The kinds of work on a table. */
enum TableJob {
  FIRST_LOAD,
  CATCH_UP,
  /** A catch-up that also adopts other replicas' work and checks our files for damage. */
  RECHECK,
  CLEAN_UP;

  String description() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}

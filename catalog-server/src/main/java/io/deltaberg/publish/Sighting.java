package io.deltaberg.publish;

import io.deltaberg.delta.AddFile;
import io.deltaberg.delta.Change;

/** A file as one change adds it. */
record Sighting(AddFile file, Change change) {}

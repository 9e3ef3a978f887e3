package io.deltaberg.publish.plan;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;

/** A file as one change adds it. */
public record AddedFile(AddFile file, LogDiff change) {}

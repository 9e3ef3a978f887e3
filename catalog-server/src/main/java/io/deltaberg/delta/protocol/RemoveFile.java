package io.deltaberg.delta.protocol;

import org.jspecify.annotations.Nullable;

/** A logical file that leaves the table. */
public record RemoveFile(String path, @Nullable DeletionVector deletionVector, Spelling spelling)
    implements FileAction {}

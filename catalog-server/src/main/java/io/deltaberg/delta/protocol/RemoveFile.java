package io.deltaberg.delta.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A logical file that leaves the table. Writers need not give its partition values. */
public record RemoveFile(
    String path, Map<String, String> partitionValues, @Nullable DeletionVector deletionVector)
    implements FileAction {}

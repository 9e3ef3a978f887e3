package io.deltaberg.delta.protocol;

import java.util.List;

/** A {@code protocol} action. */
public record DeltaProtocol(
    int readerVersion, List<String> readerFeatures, List<String> writerFeatures) {}

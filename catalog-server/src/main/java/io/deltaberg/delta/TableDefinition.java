package io.deltaberg.delta;

/** The metadata and protocol in force at one version. */
public record TableDefinition(DeltaMetadata metadata, DeltaProtocol protocol) {}

package io.deltaberg.delta.protocol;

/** The metadata and protocol in force at one version. */
public record TableDefinition(DeltaMetadata metadata, DeltaProtocol protocol) {}

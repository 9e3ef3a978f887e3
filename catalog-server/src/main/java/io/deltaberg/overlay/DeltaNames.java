package io.deltaberg.overlay;

import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** The names that a warehouse's Delta side holds. */
public record DeltaNames(Predicate<Namespace> namespaces, Predicate<TableIdentifier> tables) {}

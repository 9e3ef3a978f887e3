package io.deltaberg.overlay;

import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The names that a warehouse's Delta side holds.
 *
 * @param secondSpellings the namespaces that stand for a Delta one. Clients are told that these
 *     exist, so they create tables in them without creating them first
 */
public record DeltaNames(
    Predicate<Namespace> namespaces,
    Predicate<Namespace> secondSpellings,
    Predicate<TableIdentifier> tables) {}

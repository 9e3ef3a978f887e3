package io.deltaberg.translate;

import java.util.Map;
import org.apache.iceberg.Schema;

/**
 * One version's columns in Iceberg's terms.
 *
 * @param partitionKeys by field id, in order: the key of each partition column in the log
 */
public record Layout(Schema schema, Map<Integer, String> partitionKeys) {}

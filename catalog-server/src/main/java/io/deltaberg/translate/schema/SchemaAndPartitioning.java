package io.deltaberg.translate.schema;

import java.util.Map;
import org.apache.iceberg.Schema;

/**
 * One version's columns in Iceberg's terms.
 *
 * @param partitionKeys by field id, in order: the key of each partition column in the log
 */
public record SchemaAndPartitioning(Schema schema, Map<Integer, String> partitionKeys) {}

package io.deltaberg.parquet;

import java.util.List;

/**
 * What one Parquet file's footer says. Nothing in it depends on a table's schema or settings.
 *
 * @param size in bytes, as found in storage
 * @param columns in the order of {@link FileLayout#columns}
 */
public record FileFacts(long size, long rows, FileLayout layout, List<ColumnFacts> columns) {}

/** Reads Parquet through our storage, for checkpoints and data files alike. */
package io.deltaberg.parquet;

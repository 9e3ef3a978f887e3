/** Turns the log's partition values and statistics into Iceberg's typed values. */
package io.deltaberg.translate.values;

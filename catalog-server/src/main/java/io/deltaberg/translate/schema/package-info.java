/** Turns Delta schemas into Iceberg schemas, with field ids that last. */
package io.deltaberg.translate.schema;

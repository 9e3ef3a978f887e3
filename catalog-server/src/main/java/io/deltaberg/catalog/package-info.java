/** Serves loads: the cache of tables, and the scheduling of their translations. */
package io.deltaberg.catalog;

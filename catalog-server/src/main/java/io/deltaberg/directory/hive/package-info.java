/** The client of a Hive Metastore. */
package io.deltaberg.directory.hive;

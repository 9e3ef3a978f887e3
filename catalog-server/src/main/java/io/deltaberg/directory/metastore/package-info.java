/** Table names from an outside catalog: all that Unity Catalog, Glue and Hive Metastore share. */
package io.deltaberg.directory.metastore;

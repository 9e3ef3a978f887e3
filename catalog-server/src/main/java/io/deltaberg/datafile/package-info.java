/** Reads a data file's footer, judges how Iceberg readers would read the file, and repairs it. */
package io.deltaberg.datafile;

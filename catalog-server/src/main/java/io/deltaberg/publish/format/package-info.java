/**
 * Reads and writes what is stored in a table's {@code _deltaberg} folder, as {@code
 * docs/stored-format.md} describes it.
 */
package io.deltaberg.publish.format;

/** The table directory in which folders are namespaces and a folder with a Delta log is a table. */
package io.deltaberg.directory.folder;

/** What all layers know of a table: where it is, its settings, and why it may be refused. */
package io.deltaberg.table;

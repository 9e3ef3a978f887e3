/** Stores what the footers of a table's data files say, so that no file is opened twice. */
package io.deltaberg.publish.facts;

/** Turns a warehouse's table names into locations. */
package io.deltaberg.directory;

/** Checks that stored files are whole, and deletes those that no reader can need. */
package io.deltaberg.publish.cleanup;

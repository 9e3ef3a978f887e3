/** Wires the parts of a running server together, and closes them in order. */
package io.deltaberg.server;

/** Opens the kind of table directory that a warehouse's settings ask for. */
package io.deltaberg.directory.wiring;

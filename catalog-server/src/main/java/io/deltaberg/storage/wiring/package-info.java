/** Opens the stores and the credential vendor that a warehouse's settings ask for. */
package io.deltaberg.storage.wiring;

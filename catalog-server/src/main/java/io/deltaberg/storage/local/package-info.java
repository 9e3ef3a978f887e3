/** Storage on a local or mounted disk. */
package io.deltaberg.storage.local;

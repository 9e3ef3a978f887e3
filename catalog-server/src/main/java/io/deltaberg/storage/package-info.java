/** One small contract for every kind of store, and what the object stores share. */
package io.deltaberg.storage;

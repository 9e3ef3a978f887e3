/** The means to overlap calls and to share threads and heap. It knows nothing of tables. */
package io.deltaberg.concurrent;

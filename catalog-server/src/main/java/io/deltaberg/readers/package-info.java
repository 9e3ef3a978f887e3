/** The Iceberg readers that are known, how a request names one, and what each gets wrong. */
package io.deltaberg.readers;

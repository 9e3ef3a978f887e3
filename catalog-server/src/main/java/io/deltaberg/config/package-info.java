/** The settings, parsed once into immutable records. */
package io.deltaberg.config;

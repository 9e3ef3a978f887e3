/** The error that settings records of every module throw. */
package io.deltaberg.config.error;

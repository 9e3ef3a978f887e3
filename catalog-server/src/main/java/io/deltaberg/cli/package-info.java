/** The {@code deltaberg} commands, which parse their arguments, do one job and print the result. */
package io.deltaberg.cli;

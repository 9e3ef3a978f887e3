/** What the commands print: aligned text, JSON and progress. */
package io.deltaberg.cli.report;

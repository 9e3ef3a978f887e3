/** Keeps tables translated ahead of their loads, by polling, cron and storage events. */
package io.deltaberg.refresh;

/**
 * Decides which versions get a snapshot and whether their files can be served. It publishes
 * nothing.
 */
package io.deltaberg.publish.plan;

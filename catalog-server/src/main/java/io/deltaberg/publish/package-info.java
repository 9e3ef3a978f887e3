/**
 * Keeps a table's stored Iceberg metadata in step with its Delta log. A translation is decided
 * here, planned in {@code plan}, carried out in {@code write} and committed in {@code format}.
 */
package io.deltaberg.publish;

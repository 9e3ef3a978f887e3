/** Short-lived storage credentials that read one table, from each cloud's token service. */
package io.deltaberg.auth.vending;

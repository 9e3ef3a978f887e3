/** Routes for operators: the web page, table states, storage events, health and metrics. */
package io.deltaberg.api.admin;

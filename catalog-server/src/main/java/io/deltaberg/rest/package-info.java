/**
 * The HTTP server and Iceberg's REST routes, which parse, authorize, call the catalog and reply.
 */
package io.deltaberg.rest;

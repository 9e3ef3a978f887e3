/** The HTTP server and what every request gets: an id, authorization, limits and error replies. */
package io.deltaberg.http;

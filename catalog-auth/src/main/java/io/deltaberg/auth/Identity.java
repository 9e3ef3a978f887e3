package io.deltaberg.auth;

import java.time.Instant;
import java.util.Set;

/** What a genuine token says of its holder, in the names that grants use. It may have expired. */
record Identity(String name, Set<String> groups, Instant expiry) {}

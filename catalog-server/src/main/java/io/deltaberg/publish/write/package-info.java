/** Carries out a plan: repaired copies, delete files, manifests and snapshots. */
package io.deltaberg.publish.write;

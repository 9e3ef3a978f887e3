/** Which commits and checkpoints a table has, and which is the latest. It opens none of them. */
package io.deltaberg.delta.commits;

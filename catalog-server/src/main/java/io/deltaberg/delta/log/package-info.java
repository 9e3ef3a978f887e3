/** Lists and replays a Delta log: its commits and checkpoints. */
package io.deltaberg.delta.log;

/** The actions, types and table features of Delta's protocol, as plain records. */
package io.deltaberg.delta.protocol;

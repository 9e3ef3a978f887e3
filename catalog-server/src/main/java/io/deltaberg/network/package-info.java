/** How every outbound client finds its proxy, and which certificate authorities it trusts. */
package io.deltaberg.network;

package io.deltaberg.auth;

import io.deltaberg.config.error.InvalidSettingException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The proxies whose {@code X-Forwarded-For} header is believed. No name is ever looked up. */
public final class TrustedProxies {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final Pattern RANGE = Pattern.compile("([^/]+)(?:/(\\d{1,3}))?");

  /** Some proxies write a port after the address, and then put IPv6 in brackets. */
  private static final Pattern WITH_PORT = Pattern.compile("\\[(.+)](?::\\d+)?|([\\d.]+):\\d+");

  record Range(InetAddress network, int hostBits) {
    boolean contains(InetAddress address) {
      return address.getClass() == network.getClass() && prefix(address).equals(prefix(network));
    }

    private BigInteger prefix(InetAddress address) {
      return new BigInteger(1, address.getAddress()).shiftRight(hostBits);
    }
  }

  private final List<Range> ranges;

  /**
   * @throws IllegalArgumentException if an entry is neither an address nor a CIDR range
   */
  TrustedProxies(List<String> entries) {
    ranges = entries.stream().map(TrustedProxies::range).toList();
  }

  /**
   * The address that a request came from. Each proxy appends its own caller to the header, so it is
   * read from the end, and only as long as a trusted proxy wrote the entry.
   *
   * @param peer the other end of the connection
   * @param forwardedFor the header's entries, in order
   */
  public String callerAddress(String peer, List<String> forwardedFor) {
    String caller = peer;
    for (int i = forwardedFor.size() - 1; i >= 0 && isTrusted(caller); i--) {
      Optional<InetAddress> before = address(forwardedFor.get(i));
      if (before.isEmpty()) {
        break;
      }
      caller = before.get().getHostAddress();
    }
    return caller;
  }

  private boolean isTrusted(String caller) {
    return ranges.stream().anyMatch(range -> address(caller).filter(range::contains).isPresent());
  }

  static Range range(String entry) {
    Matcher parts = RANGE.matcher(entry.strip());
    InetAddress network = parts.matches() ? address(parts.group(1)).orElse(null) : null;
    if (network != null) {
      int bits = network.getAddress().length * Byte.SIZE;
      int prefixBits = parts.group(2) == null ? bits : Integer.parseInt(parts.group(2));
      if (prefixBits <= bits) {
        return new Range(network, bits - prefixBits);
      }
    }
    throw new InvalidSettingException(
        "trusted-proxies",
        "each of trusted-proxies must be an IP address or a range, such as 10.0.0.0/16");
  }

  private static Optional<InetAddress> address(String text) {
    Matcher withPort = WITH_PORT.matcher(text);
    String bare = withPort.matches() ? withPort.replaceFirst("$1$2") : text;
    boolean isIpv4 = IPV4.matcher(bare).matches();
    if (!isIpv4 && !bare.matches("[0-9A-Fa-f]*:[0-9A-Fa-f:.]+")) {
      return Optional.empty();
    }
    try {
      // In brackets, a malformed IPv6 address is an error and is not taken for a host's name.
      return Optional.of(InetAddress.getByName(isIpv4 ? bare : "[" + bare + "]"));
    } catch (UnknownHostException malformed) {
      return Optional.empty();
    }
  }
}

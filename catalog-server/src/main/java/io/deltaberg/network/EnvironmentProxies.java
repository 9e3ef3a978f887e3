package io.deltaberg.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Authenticator;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URL;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses a proxy by {@code HTTPS_PROXY}, {@code HTTP_PROXY} and {@code NO_PROXY}. */
final class EnvironmentProxies extends ProxySelector {
  /** A proxy would answer for its own machine: its loopback, and its own cloud identity. */
  private static final String NEVER =
      "localhost,127.0.0.0/8,::1,169.254.0.0/16,fd00:ec2::/32,metadata.google.internal";

  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:http://)?(?:([^:@/]*)(?::(.*))?@)?([\\w.-]+|\\[[0-9a-f:]+])(?::(\\d{1,5}))?/?");
  private static final Pattern RANGE = Pattern.compile("(.+)/(\\d{1,3})");
  private static final Pattern WITH_PORT = Pattern.compile("([^:]+|\\[.+]):(\\d+)");

  private record ProxyServer(InetSocketAddress address, @Nullable PasswordAuthentication login) {}

  private final Map<String, ProxyServer> byScheme = new HashMap<>();
  private final List<String> exempt;
  private final ProxySelector jvm;

  /**
   * @param jvm decides for a scheme that has no variable, or has the JVM's own proxy properties
   */
  EnvironmentProxies(
      Map<String, String> environment, ProxySelector jvm, Consumer<String> warnings) {
    this.jvm = jvm;
    this.exempt =
        List.of(
            (NEVER + "," + variable(environment, "NO_PROXY"))
                .toLowerCase(Locale.ROOT)
                .split("[,\\s]+"));
    for (String scheme : List.of("https", "http")) {
      String name = scheme.toUpperCase(Locale.ROOT) + "_PROXY";
      String url = variable(environment, name);
      if (!url.isEmpty() && System.getProperty(scheme + ".proxyHost") == null) {
        try {
          byScheme.put(scheme, parse(url));
        } catch (IllegalArgumentException e) {
          // The value is left out, since it may hold a password.
          warnings.accept(
              name + " is ignored, because it does not look like http://proxy.example.com:3128");
        }
      }
    }
  }

  /** The lower-case spelling wins, as it does in curl. */
  private static String variable(Map<String, String> environment, String name) {
    String lower = environment.getOrDefault(name.toLowerCase(Locale.ROOT), "").strip();
    return lower.isEmpty() ? environment.getOrDefault(name, "").strip() : lower;
  }

  private static ProxyServer parse(String text) {
    Matcher url = URL.matcher(text);
    if (!url.matches() || text.matches("(?i)(?!http:)\\w+://.*")) {
      throw new IllegalArgumentException();
    }
    int port = url.group(4) == null ? 80 : Integer.parseInt(url.group(4));
    return new ProxyServer(
        InetSocketAddress.createUnresolved(withoutBrackets(url.group(3)), port),
        url.group(1) == null
            ? null
            : new PasswordAuthentication(
                decode(url.group(1)), decode(requireNonNullElse(url.group(2), "")).toCharArray()));
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  boolean isEmpty() {
    return byScheme.isEmpty();
  }

  @Override
  public List<Proxy> select(URI uri) {
    ProxyServer proxy = byScheme.get(uri.getScheme());
    if (proxy == null) {
      return jvm.select(uri);
    }
    // URI finds no host in a name with an underscore, as containers often have.
    String authority = uri.getAuthority().toLowerCase(Locale.ROOT).replaceFirst(".*@", "");
    Matcher withPort = WITH_PORT.matcher(authority);
    String host = withoutBrackets(withPort.matches() ? withPort.group(1) : authority);
    String port =
        withPort.matches() ? withPort.group(2) : uri.getScheme().equals("https") ? "443" : "80";
    return List.of(
        exempt.stream().anyMatch(entry -> covers(entry, host, port))
            ? Proxy.NO_PROXY
            : new Proxy(Proxy.Type.HTTP, proxy.address()));
  }

  /** Whether an entry of {@code NO_PROXY} names the host. No name is looked up. */
  private static boolean covers(String entry, String host, String port) {
    Matcher withPort = WITH_PORT.matcher(entry);
    if (withPort.matches()) {
      return withPort.group(2).equals(port) && covers(withPort.group(1), host, port);
    }
    if (entry.equals("*")) {
      return true;
    }
    if (InetAddresses.isInetAddress(host)) {
      Matcher range = RANGE.matcher(entry);
      return range.matches()
          ? isInRange(host, range.group(1), Integer.parseInt(range.group(2)))
          : isInRange(host, withoutBrackets(entry), Integer.MAX_VALUE);
    }
    String domain = entry.replaceFirst("^\\*?\\.", "");
    return host.equals(domain) || host.endsWith("." + domain);
  }

  private static boolean isInRange(String host, String network, int prefixBits) {
    if (!InetAddresses.isInetAddress(network)) {
      return false;
    }
    byte[] address = InetAddresses.forString(host).getAddress();
    byte[] start = InetAddresses.forString(network).getAddress();
    int differingBits = new BigInteger(1, address).xor(new BigInteger(1, start)).bitLength();
    return address.length == start.length
        && differingBits <= Math.max(0, 8 * address.length - prefixBits);
  }

  private static String withoutBrackets(String host) {
    return host.replaceAll("[\\[\\]]", "");
  }

  @Override
  public void connectFailed(URI uri, SocketAddress address, IOException failure) {
    // There is no other proxy to try, and the caller reports the failure.
  }

  /** Gives a proxy's password to that proxy, and to nobody else who asks for one. */
  Authenticator authenticator() {
    return new Authenticator() {
      @Override
      protected @Nullable PasswordAuthentication getPasswordAuthentication() {
        for (ProxyServer proxy : byScheme.values()) {
          if (getRequestorType() == RequestorType.PROXY
              && proxy.address().getHostString().equalsIgnoreCase(getRequestingHost())
              && proxy.address().getPort() == getRequestingPort()) {
            return proxy.login();
          }
        }
        return null;
      }
    };
  }
}
